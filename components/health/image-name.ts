/** An id or a digest is cut to the length that `docker ps` shows. */
export const shortImage = (image: string): string => image.replace(/sha256:([0-9a-f]{12})[0-9a-f]{52}$/, "$1");
