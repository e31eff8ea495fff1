"""What a real server keeps through crowds, crashes, races and a full disk."""
