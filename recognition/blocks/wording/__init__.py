"""What words say, whatever the markup around them: stock phrases and dates."""
