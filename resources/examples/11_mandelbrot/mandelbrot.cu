// Mandelbrot
// One thread for each pixel. Press F9 to dive in, and move the sliders as it plays.
__global__ void mandelbrot(int width, int height, float zoom, int steps, float hue, uchar4* picture) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height)
        return;

    float pixel = 3.0f / width * exp2f(-zoom);
    float cx = -0.743644f + (column - width / 2) * pixel;
    float cy = 0.131826f + (row - height / 2) * pixel;
    float x = 0, y = 0;
    int step = 0;
    for (; step < steps && x * x + y * y < 256; ++step) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }

    // How far past the limit the point flew gives a fraction of a step, which hides the bands.
    float phase = 0.9f * sqrtf(step + 4 - log2f(log2f(fmaxf(x * x + y * y, 256)))) + 6.283f * hue;
    auto wave = [&](float shift) -> unsigned char { return step == steps ? 0 : 127.5f + 127 * __cosf(phase + shift); };
    picture[row * width + column] = {wave(0), wave(0.6f), wave(1.1f), 255};
}
