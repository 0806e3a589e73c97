import pytest

from support.settings_files import SettingsFiles


@pytest.fixture
def files(tmp_path):
    return SettingsFiles(tmp_path)
