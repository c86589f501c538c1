"""Captures that repeat an earlier one, exactly or nearly."""
