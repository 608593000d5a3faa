#include "core/run/roofline.h"

#include "core/analysis/inspect/inspection.h"
#include "core/base/codec.h"
#include "core/project/measurement_cache.h"
#include "core/run/run.h"

namespace kp {

namespace {

std::size_t occurrences(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
        ++count;
    return count;
}

Roof computeRoof(const Ceilings& ceilings, const RunRequest& run) {
    const std::string_view ptx = ptxOfKernel(run.build->ptx, run.kernel.symbol);
    if (ceilings.tensorFlops > 0 && (contains(ptx, "mma.sync") || contains(ptx, "mma_async")))
        return {"tensor", ceilings.tensorFlops};
    if (occurrences(ptx, ".f64") > occurrences(ptx, ".f32"))
        return {"FP64", ceilings.doubleFlops};
    return {"FP32", ceilings.singleFlops};
}

/// `keptInL2` is the most bytes that stay there from one launch to the next.
std::optional<Roofline> rooflineAt(double microseconds, const Ceilings& ceilings, const RunRequest& run,
                                   const Work& work, std::uint64_t keptInL2) {
    const double seconds = microseconds * 1e-6;
    if (work.bytes.value_or(0) <= 0 || seconds <= 0)
        return std::nullopt;
    return Roofline{ceilings,
                    keptInL2 > 0 && run.plan().bufferBytes() <= keptInL2 ? Roof{"L2", ceilings.l2Bytes}
                                                                         : Roof{"memory", ceilings.memoryBytes},
                    computeRoof(ceilings, run), work.bytes.value_or(0) / seconds,
                    work.flops.value_or(0) > 0 ? std::optional(work.flops.value_or(0) / seconds) : std::nullopt};
}

} // namespace

Ceilings ceilingsOf(RunFlow& flow, const DeviceInfo& device, bool measuresAgain, const std::stop_token& stop) {
    const std::string key = fmt::format("ceilings 1 {} {} {} {}", device.name, device.multiprocessors,
                                        device.boostClockMHz, device.memoryBytes);
    MeasurementCache memos(flow.environment());
    if (const auto known = measuresAgain ? std::nullopt : memos.recall(key))
        return decode<Ceilings>(*known);
    const Ceilings ceilings = flow.measureCeilings(device, stop);
    memos.remember(key, encode(ceilings));
    return ceilings;
}

std::optional<double> Roofline::intensity() const {
    return flopsPerSecond ? std::optional(*flopsPerSecond / bytesPerSecond) : std::nullopt;
}

bool Roofline::isBoundByCompute() const {
    return flopsPerSecond.value_or(0) / compute.rate > bytesPerSecond / bandwidth.rate;
}

double Roofline::share() const {
    return std::max(flopsPerSecond.value_or(0) / compute.rate, bytesPerSecond / bandwidth.rate);
}

std::string Roofline::describe() const {
    const Roof& roof = isBoundByCompute() ? compute : bandwidth;
    std::string text = fmt::format("{}{:.{}f}% of the {} ceiling of {}", isPredicted ? "Predicted at " : "",
                                   100 * share(), share() < 0.1 ? 1 : 0, roof.name,
                                   rateQuantity(roof.rate, isBoundByCompute() ? "FLOP/s" : "B/s").text());
    text += flopsPerSecond ? fmt::format(", at {:.{}f} FLOP a byte.", intensity().value_or(0), intensity() < 10 ? 2 : 0)
                           : ". A formula for the FLOPs would show which ceiling applies.";
    constexpr double beyondDoubt = 1.05;
    if (share() > beyondDoubt)
        text +=
            " Above 100%, the formula counts more than the kernel does, or a cache or another unit does part of it.";
    return text;
}

std::optional<Roofline> placeOnRoofline(const Ceilings& ceilings, const RunRequest& run, const Work& work,
                                        const Timing& timing) {
    return rooflineAt(summarize(timing.samplesUs).median, ceilings, run, work,
                      timing.l2 == L2State::Warm ? run.device.l2Bytes : 0);
}

std::optional<Roofline> placeOnRoofline(const GpuProfile& gpu, const RunRequest& run, const Prediction& prediction) {
    Work work = run.planned->work;
    if (run.hasGuessedBytes()) // A kernel may use little of a buffer.
        work.bytes = std::min(work.bytes.value_or(0), prediction.touchedBytes);
    std::optional<Roofline> roofline = rooflineAt(prediction.timeUs, ceilingsOf(gpu), run, work,
                                                  run.input.project.timing.l2 == L2State::Warm ? gpu.l2Bytes : 0);
    if (roofline)
        roofline->isPredicted = true;
    return roofline;
}

} // namespace kp
