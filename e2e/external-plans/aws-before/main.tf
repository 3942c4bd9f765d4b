variable "stage" {
  default = "dev"
}

variable "first_block" {
  default = 10
}

variable "teams" {
  type    = list(string)
  default = ["audit", "billing", "catalog"]
}

variable "db_password" {
  sensitive = true
  default   = "planted-default"
}

locals {
  tags = { Stage = var.stage }
}

module "network" {
  source      = "./network"
  first_block = var.first_block
}

resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = module.network.vpc_id
  tags   = local.tags

  dynamic "ingress" {
    for_each = [443, 8443]
    content {
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = ["10.0.0.0/8"]
    }
  }
}

resource "aws_ssm_parameter" "subnet" {
  name           = "/shop/subnet"
  type           = "String"
  insecure_value = module.network.subnet_id
}

resource "aws_ssm_parameter" "db" {
  name        = "/shop/db"
  type        = "SecureString"
  value       = "planted-old-constant"
  description = "Reached as shop:${var.db_password}"
}

resource "aws_ssm_parameter" "steady" {
  name        = "/shop/steady"
  type        = "String"
  value       = "steady"
  description = "planted-in-unchanged-${length(var.session)}"
}

resource "aws_key_pair" "team" {
  count      = length(var.teams)
  key_name   = var.teams[count.index]
  public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
}

resource "aws_iam_user" "robot" {
  name = "deploy"
}

resource "aws_iam_user" "reader" {
  name = "reader"
}

resource "aws_iam_role" "app" {
  name = "app"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_iam_user" "legacy" {
  name = "legacy"
}

output "subnet" {
  value = module.network.subnet_id
}

output "db" {
  value     = "postgres://shop:${var.db_password}@db"
  sensitive = true
}
