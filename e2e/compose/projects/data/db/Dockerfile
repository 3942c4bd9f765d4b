FROM alpine:3.22
VOLUME /var/db
STOPSIGNAL SIGKILL
CMD ["sleep", "600"]
