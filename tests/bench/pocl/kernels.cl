// kernels.cu, statement for statement.

kernel void tiled(int n, global const float* a, global const float* b, global float* out) {
    local float aTile[16][16];
    local float bTile[16][16];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        aTile[y][x] = a[row * n + start + x];
        bTile[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; ++k)
            sum += aTile[y][k] * bTile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * n + column] = sum;
}

kernel void stencil(int n, global const float* a, global const float* b, global float* out) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
        int i = y * n + x;
        out[i] = 0.2f * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
    }
}

kernel void halvingSum(int n, global const float* a, global const float* b, global float* out) {
    local float sums[256];
    int t = get_local_id(0), i = get_global_id(0);
    sums[t] = i < n ? a[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        if (t < step)
            sums[t] += sums[t + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0)
        out[get_group_id(0)] = sums[0];
}

kernel void mandelbrot(int n, global const float* a, global const float* b, global float* out) {
    int x = get_global_id(0), y = get_global_id(1);
    float cx = fma(x, 3.0f / n, -2.0f), cy = fma(y, 3.0f / n, -1.5f), zx = 0, zy = 0;
    int rounds = 0;
    while (rounds < 256 && fma(zx, zx, zy * zy) < 4) {
        float next = fma(zx, zx, fma(-zy, zy, cx));
        zy = fma(2 * zx, zy, cy);
        zx = next;
        ++rounds;
    }
    out[y * n + x] = rounds;
}

kernel void histogram(int n, global const float* a, global const float* b, global unsigned* out) {
    local unsigned bins[256];
    bins[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_add(&bins[(int)a[i]], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&out[get_local_id(0)], bins[get_local_id(0)]);
}

kernel void bodies(int n, global const float4* a, global const float* b, global float* out) {
    int i = get_global_id(0);
    float4 own = a[i];
    float energy = 0;
    for (int j = 0; j < n; ++j) {
        float4 other = a[j];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        energy += other.w * rsqrt(dx * dx + dy * dy + dz * dz + 1);
    }
    out[i] = energy;
}

kernel void transpose(int n, global const float* a, global const float* b, global float* out) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < n && y < n)
        out[x * n + y] = a[y * n + x];
}

kernel void warpScan(int n, global const float* a, global const float* b, global float* out) {
    local float sums[256];
    int t = get_local_id(0), i = get_global_id(0);
    float sum = a[i];
    for (int step = 1; step < 32; step *= 2) {
        sums[t] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t % 32 >= step)
            sum += sums[t - step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = sum;
}
