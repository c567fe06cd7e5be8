"""What people write: commands, sheets, scene files, typed lines and dice formulas."""
