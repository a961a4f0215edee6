"""What stands beside every page: the run, the job and retraining."""
