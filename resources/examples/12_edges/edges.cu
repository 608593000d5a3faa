// An image filter
// It draws a picture's edges in ink. Give it a PNG or JPEG of your own.
__device__ float brightness(const uchar3* picture, int width, int height, int column, int row) {
    uchar3 color = picture[min(max(row, 0), height - 1) * width + min(max(column, 0), width - 1)];
    return (0.3f * color.x + 0.59f * color.y + 0.11f * color.z) / 255;
}

__global__ void edges(int width, int height, float ink, float color, const uchar3* picture, uchar3* drawing) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height)
        return;

    // Sobel's weights give the slope across and the slope down.
    float across = 0, down = 0;
    for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
            float value = brightness(picture, width, height, column + dx, row + dy);
            across += dx * (2 - abs(dy)) * value;
            down += dy * (2 - abs(dx)) * value;
        }
    }
    float paper = __saturatef(1 - ink * hypotf(across, down));
    auto drawn = [&](unsigned char own) -> unsigned char { return paper * (color * own + (1 - color) * 255); };
    uchar3 own = picture[row * width + column];
    drawing[row * width + column] = {drawn(own.x), drawn(own.y), drawn(own.z)};
}
