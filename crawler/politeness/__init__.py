"""What a host allows, and when it may be asked. Nothing here touches the database."""
