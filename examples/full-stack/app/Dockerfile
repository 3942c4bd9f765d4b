FROM nginx:1.28-alpine
ARG VERSION
RUN echo "<h1>Shop $VERSION</h1>" > /usr/share/nginx/html/index.html
