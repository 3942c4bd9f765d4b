/** An apply of this stays in its first step until the container has a file /tmp/go. */
export const WAITS_UNTIL_TOLD = {
  "main.tf": `
resource "docker_container" "slow" {
  name    = "slow"
  image   = "alpine:3.22"
  command = ["sleep", "infinity"]
  wait    = true
  wait_timeout = 200
  healthcheck {
    test     = ["CMD", "test", "-e", "/tmp/go"]
    interval = "1s"
    start_period = "5m"
  }
}
resource "terraform_data" "after" {
  input = docker_container.slow.id
}`,
};
