"""The only code that knows Agent Zero: hook payloads in, plain values out."""
