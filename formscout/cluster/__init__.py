"""A run's shares as Celery tasks, for workers on many machines."""
