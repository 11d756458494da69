"""Every word of a human language that Formscout looks for, and every fitted weight."""
