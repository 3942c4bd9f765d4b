variable "first_block" {
  type = number
}

resource "aws_vpc" "this" {
  cidr_block = "10.4.0.0/16"
}

resource "aws_subnet" "zone" {
  for_each = { a = 0, b = 1 }

  vpc_id            = aws_vpc.this.id
  availability_zone = "eu-west-2${each.key}"
  cidr_block        = cidrsubnet(aws_vpc.this.cidr_block, 8, var.first_block + each.value)
}

output "vpc_id" {
  value = aws_vpc.this.id
}

output "subnet_id" {
  value = aws_subnet.zone["a"].id
}
