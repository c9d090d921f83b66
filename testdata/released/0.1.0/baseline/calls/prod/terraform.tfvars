name = "web: prod"
