#include "tests/conformance/recording.h"

#include "core/base/codec.h"

#include <QByteArray>

namespace kp::test {

KP_MEMBERS(Slot, width, isFloat, values, line)
KP_MEMBERS(Outcome, problem, results, printed)
KP_MEMBERS(RecordedKernel, optimized, debug)
KP_MEMBERS(Recording, version, device, codeHash, kernels, digests)

namespace {

constexpr std::string_view advice = "Record it on a GPU, as tests/conformance/README.md describes.";

} // namespace

RecordedKernel RecordedKernel::of(Outcome optimized, Outcome debug) {
    for (std::size_t index = 0; index < std::min(optimized.results.size(), debug.results.size()); ++index) {
        if (debug.results[index].values == optimized.results[index].values)
            debug.results[index].values.clear();
    }
    return {std::move(optimized), std::move(debug)};
}

Outcome RecordedKernel::outcome(BuildMode mode) const {
    Outcome whole = mode == BuildMode::Debug ? debug : optimized;
    for (std::size_t index = 0; index < whole.results.size(); ++index) {
        if (whole.results[index].values.empty())
            whole.results[index].values = optimized.results.at(index).values;
    }
    return whole;
}

void Recording::write(const fs::path& folder, const std::string& name) const {
    const Bytes plain = encode(*this);
    const QByteArray packed = qCompress(plain.data(), static_cast<qsizetype>(plain.size()), 9);
    writeFileAtomically(folder / (name + ".rec"), asBytes(packed.toStdString()));
}

Recording Recording::read(const std::string& name, const std::string& codeHash) {
    const QByteArray plain = qUncompress(QByteArray::fromStdString(readRecordingFile(name + ".rec")));
    auto recording = decode<Recording>(asBytes(plain.toStdString()));
    if (recording.version != currentVersion || recording.codeHash != codeHash)
        throw staleRecording(name);
    return recording;
}

const RecordedKernel& Recording::of(const KernelCase& kernel) const {
    const auto found = kernels.find(recordingKey(kernel));
    if (found == kernels.end())
        throw staleRecording(kernel.name);
    return found->second;
}

std::string recordingKey(const KernelCase& kernel) {
    return fmt::format("{} ({}) ({}) {}", kernel.name, toString(kernel.size("grid")), toString(kernel.size("block")),
                       kernel.number("shared", 0));
}

std::string readRecordingFile(const std::string& fileName) {
    auto contents = readFileIfPresent(conformanceFolder() / "recordings" / fileName, UINT32_MAX);
    if (!contents)
        throw missing("There is no recording {}. {}", fileName, advice);
    return std::move(*contents);
}

Error staleRecording(const std::string& name) {
    return badInput("The recording of {} was made from other code or in another format. {}", name, advice);
}

} // namespace kp::test
