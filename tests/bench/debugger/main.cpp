// Times the debugger on launches of a million threads, beside a plain run of each on the simulator.
#include "core/debug/debugger.h"
#include "tests/support/sandbox.h"

#include <QCoreApplication>

#include <malloc.h>

using namespace kp;

namespace {

constexpr std::string_view source = R"(
__global__ void saxpy(int n, float a, const float* x, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = a * x[i] + out[i];
}
__global__ void sums(const float* x, float* out) {
    __shared__ float part[256];
    int t = threadIdx.x;
    part[t] = x[(blockIdx.x * 256 + t) % (1 << 20)];
    __syncthreads();
    for (int reach = 128; reach > 0; reach /= 2) {
        if (t < reach)
            part[t] += part[t + reach];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x % 4096] = part[0];
}
__global__ void product(int n, const float* a, const float* b, float* out) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; ++k)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    out[row * n + column] = sum;
})";

struct Case {
    std::string kernel;
    LaunchSetup setup;
    std::string element;
};

std::vector<Case> cases() {
    const auto sums = [](const char* blocks) {
        return Case{"sums",
                    {.grid = blocks, .block = "256", .arguments = {{"x", "rand(1<<20)"}, {"out", "zeros(4096)"}}},
                    "out[57]"};
    };
    return {{"saxpy",
             {.grid = "4096",
              .block = "256",
              .arguments = {{"n", "1<<20"}, {"a", "2"}, {"x", "rand(n)"}, {"out", "rand(n)"}}},
             "out[57]"},
            sums("4096"),
            sums("65536"),
            {"product",
             {.grid = "64, 64",
              .block = "16, 16",
              .arguments = {{"n", "1024"}, {"a", "rand(n, n)"}, {"b", "rand(n, n)"}, {"out", "zeros(n, n)"}}},
             "out[57, 3]"}};
}

double millisecondsOf(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double medianOf(const std::function<void()>& work) {
    std::array<double, 5> times{};
    for (double& each : times)
        each = millisecondsOf(work);
    std::ranges::sort(times);
    return times[times.size() / 2];
}

double heapMebibytes() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd) / (1U << 20U);
}

/// Of 100 steps back and 100 forth, each with the view that the window shows.
double slowestStep(debug::Debugger& debugger) {
    double slowest = 0;
    for (int step = 0; step < 200; ++step) {
        slowest = std::max(slowest, millisecondsOf([&] {
                               debugger.step(debug::StepKind::Into,
                                             step < 100 ? debug::Direction::Backward : debug::Direction::Forward);
                               debugger.view();
                           }));
    }
    return slowest;
}

void measure(const Case& each) {
    const test::Sandbox box;
    BuildFlow builds(box.environment());
    RunFlow runs(box.environment());
    RunRequest run{
        .input = {Project::forSource(box.write("k.cu", source))}, .device = simulatorInfo(), .timeoutSeconds = 600};
    run.input.project.kernel = each.kernel;
    run.input.project.launches[each.kernel] = each.setup;
    run.input.project.timeoutSeconds = 600;
    const double firstRun = millisecondsOf([&] { run = execute({builds, runs}, run); });
    const double plain = medianOf([&] { execute({builds, runs}, run); });

    std::optional<debug::Debugger> debugger;
    const auto click = [&] {
        RunRequest own = run;
        debug::buildForDebugging(builds, own, {});
        const debug::Debugger::Element element = debugger.emplace(own, std::stop_token()).parseElement(each.element);
        debugger->goToElement(element.buffer, element.index, element.part, {});
        debugger->view();
    };
    const double heapBefore = heapMebibytes();
    const double firstClick = millisecondsOf(click);
    const double later = medianOf(click);
    const KernelLaunch& launch = run.plan().first();
    fmt::print("| {} | {} | {:.0f} | {:.0f} | {:.0f} | {:.0f} | {:.1f} | {:.1f} |\n", each.kernel,
               launch.grid.volume() * launch.block.volume(), firstRun, firstClick, plain, later,
               slowestStep(debugger.value()), heapMebibytes() - heapBefore);
}

} // namespace

int main(int count, char** arguments) try {
    const QCoreApplication application(count, arguments);
    fmt::print(
        "| Kernel | Threads | First run, ms | First click, ms | Run, ms | Click, ms | Slowest step, ms | Heap, MiB |\n"
        "|---|---|---|---|---|---|---|---|\n");
    for (const Case& each : cases())
        measure(each);
} catch (const std::exception& failure) {
    std::fputs(failure.what(), stderr);
    return 1;
}
