"""What runs inside a student process. Nothing here is trusted by the judge."""
