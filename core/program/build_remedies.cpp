#include "core/program/build_remedies.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/compile/adapt/header_search.h"
#include "core/compile/needed_target.h"

namespace kp {
namespace {

struct OlderPart {
    std::string_view macro;
    std::array<std::string_view, 4> signs; ///< In an error's message.
    std::string_view note;
};

constexpr std::array<OlderPart, 5> olderPartsOfCuda{{
    {"KERNELPAD_OLDER_THREAD_CALLS",
     {"\"cudaThread", "'cudaThread"},
     "CUDA no longer has cudaThreadSynchronize and its like, so cudaDeviceSynchronize and its like stand in for them."},
    {"KERNELPAD_OLDER_PROPERTIES",
     {"\"cudaDeviceProp\" has no member", "cudaDeviceProp' has no member", "cudaDeviceProp'} has no member"},
     "cudaDeviceProp no longer has clockRate, deviceOverlap and some other members, so they are filled in from "
     "cudaDeviceGetAttribute."},
    {"KERNELPAD_OLDER_MANAGED_CALLS",
     {"to \"cudaMemLocation\"", "to 'cudaMemLocation'"},
     "cudaMemPrefetchAsync and cudaMemAdvise now take a cudaMemLocation, so one is made from the device's number."},
    {"KERNELPAD_OLDER_WARP_CALLS",
     {"identifier \"__shfl", "'shfl' without '.sync'"},
     "CUDA no longer has __shfl and its like, so __shfl_sync and its like stand in, for the lanes that are active."},
    {"KERNELPAD_OLDER_VOTES",
     {"\"__ballot\" is undefined", "\"__any\" is undefined", "\"__all\" is undefined", "'vote' without '.sync'"},
     "CUDA no longer has __ballot, __any and __all, so __ballot_sync and its like stand in, for the lanes that are "
     "active."},
}};

bool needsSeparateCompilation(std::string_view log, const CompileRequest& request) {
    constexpr std::array signs{"Unresolved extern function", "requires separate compilation",
                               "static-global-template-stub", "requires relocatable device code"};
    // An extern __shared__ variable that is no array gets this warning too, and no other source defines it.
    const auto isOfAnotherSource = [&](const Diagnostic& each) {
        if (!contains(each.message, "treated as a static definition"))
            return false;
        const std::string text = each.file == request.sourcePath
                                     ? request.source
                                     : readFileIfPresent(each.file, limits::sourceBytes).value_or("");
        const std::vector<std::string_view> lines = splitLines(text);
        return each.line < 1 || each.line > std::ssize(lines) || !contains(lines[each.line - 1], "__shared__");
    };
    return std::ranges::any_of(signs, [&](const char* sign) { return contains(log, sign); }) ||
           std::ranges::any_of(parseDiagnostics(log), isOfAnotherSource);
}

} // namespace

void BuildRemedies::note(const Diagnostic& cause, std::string message) {
    const bool isPlaced = fs::path(cause.file).is_absolute();
    m_notes.push_back({Severity::Note, isPlaced ? cause.file : "", isPlaced ? cause.line : 0, 0, std::move(message)});
}

void BuildRemedies::seekHeader(const Diagnostic& error, const CompileRequest& request, const Toolkit& toolkit) {
    constexpr std::string_view ending = ": No such file or directory";
    if (!error.message.ends_with(ending))
        return;
    const std::string name = error.message.substr(0, error.message.size() - ending.size());
    adapt::HeaderSearch search(request, toolkit);
    search.find(name, false, request.sourcePath);
    for (const auto& [header, folder] : search.nearbyHeaders()) {
        if (std::ranges::count(m_includeFolders, folder) == 0) {
            m_includeFolders.push_back(folder);
            note(error, fmt::format("{} was found in {}, which is now an include folder.", header, folder.string()));
        }
    }
    std::ranges::move(search.dependencies(), std::back_inserter(m_dependencies));
}

void BuildRemedies::foresee(const CompileRequest& request) {
    if (!m_target && (m_target = specificTargetForCutlass(request.source, "", request.target)))
        note({}, describeChoiceOf(*m_target));
}

bool BuildRemedies::learn(std::string_view log, const CompileRequest& request, const Toolkit& toolkit) {
    const std::size_t known = m_notes.size();
    if (needsSeparateCompilation(log, request) && !std::exchange(m_linksSeparately, true))
        note({}, "The device code needs separate compilation, so it is built with -rdc=true.");
    for (const Diagnostic& error : parseDiagnostics(log)) {
        if (error.severity != Severity::Error)
            continue;
        seekHeader(error, request, toolkit);
        if (const auto needed = m_target ? std::nullopt : specificTargetFor(error, request.target)) {
            m_target = needed;
            note(error, describeChoiceOf(*needed));
        }
        for (const OlderPart& part : olderPartsOfCuda) {
            const auto shows = [&](std::string_view sign) { return !sign.empty() && contains(error.message, sign); };
            if (std::ranges::any_of(part.signs, shows) && m_olderParts.emplace(part.macro).second)
                note(error, std::string(part.note));
        }
    }
    return m_notes.size() > known;
}

} // namespace kp
