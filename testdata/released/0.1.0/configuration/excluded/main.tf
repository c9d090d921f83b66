resource "aws_launch_template" "web" {
  user_data = "#!/bin/sh\nsystemctl start agent\n"
}
