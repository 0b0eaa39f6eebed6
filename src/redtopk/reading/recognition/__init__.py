"""Every guess: of the separator, the header, the layout, and each column's type, role and notation."""
