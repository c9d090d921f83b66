resource "aws_launch_template" "web" {
  user_data = base64encode("#!/bin/sh\nsysctl -w vm.swappiness=1\n")
}

resource "aws_eks_node_group" "web" {
  launch_template {
    id = aws_launch_template.web.id
  }
}
