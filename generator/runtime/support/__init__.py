"""What every part of odsgen needs."""
