"""What a page shows of the topic: its forms as they are stored, or what stands in their way."""
