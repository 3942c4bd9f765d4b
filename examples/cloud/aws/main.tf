variable "region" {
  type    = string
  default = "eu-west-2"
}

variable "stage" {
  description = "Goes into names and tags."
  type        = string
  default     = "dev"
}

variable "first_block" {
  description = "The third number in the first subnet's addresses."
  type        = number
  default     = 10
}

locals {
  tags = { Name = "shop-${var.stage}" }
}

resource "aws_vpc" "shop" {
  cidr_block = "10.4.0.0/16"
  tags       = local.tags
}

resource "aws_subnet" "public" {
  for_each = { a = 0, b = 1 }

  vpc_id            = aws_vpc.shop.id
  availability_zone = "${var.region}${each.key}"
  cidr_block        = cidrsubnet(aws_vpc.shop.cidr_block, 8, var.first_block + each.value)
  tags              = local.tags
}

resource "aws_internet_gateway" "shop" {
  vpc_id = aws_vpc.shop.id
}

resource "aws_route_table" "public" {
  vpc_id = aws_vpc.shop.id

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway.shop.id
  }
}

resource "aws_route_table_association" "public" {
  for_each = aws_subnet.public

  subnet_id      = each.value.id
  route_table_id = aws_route_table.public.id
}

resource "aws_security_group" "web" {
  name   = "web-${var.stage}"
  vpc_id = aws_vpc.shop.id
}

resource "aws_vpc_security_group_ingress_rule" "https" {
  security_group_id = aws_security_group.web.id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_ipv4         = "0.0.0.0/0"
}

output "subnet_ids" {
  value = { for zone, subnet in aws_subnet.public : zone => subnet.id }
}
