known: This error was solved before. Check that the cause is the same.
worked: has worked again {{times}}
missed: did not help the last {{times}}
