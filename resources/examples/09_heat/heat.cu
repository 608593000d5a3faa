// Heat on a plate
// A stencil that swaps its two buffers after each launch. Press F9 to play.

// One step of diffusion, with a burner that circles the middle of the plate.
__global__ void diffuse(int n, float rate, float angle, const float* plate, float* next) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;

    auto at = [&](int column, int row) {
        bool isInside = column >= 0 && column < n && row >= 0 && row < n;
        return isInside ? plate[row * n + column] : 0.0f;
    };
    float around = at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1);
    float heat = at(x, y) + rate * (around - 4 * at(x, y));

    float dx = x - n * (0.5f + 0.3f * __cosf(angle));
    float dy = y - n * (0.5f + 0.3f * __sinf(angle));
    next[y * n + x] = dx * dx + dy * dy < 30 ? 1.0f : heat;
}

// Try this:
//  - While it plays, drag the slider for rate in the Launch form. What happens above 0.25?
//  - Tick "Fail on NaN or infinity" in the Verify form, and do that again.
