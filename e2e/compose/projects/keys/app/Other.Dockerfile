FROM alpine:3.22 AS first
ARG GREETING
ARG UNSET=kept
ENV SAID="$GREETING $UNSET"
CMD ["sleep", "600"]

FROM first
ENV SAID=wrong
