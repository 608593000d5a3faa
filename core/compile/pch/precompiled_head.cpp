#include "core/compile/pch/precompiled_head.h"

#include "core/base/text.h"

#include <algorithm>

namespace kp {
namespace {

/// A template that the head uses is then instantiated where it would be anyway, with all the tail's declarations seen.
constexpr const char* instantiateLate = "--instantiate-templates-in-pch=false";

const UnsavedFile* findPart(std::span<const UnsavedFile> parts, const std::string& path) {
    const auto part =
        std::find_if(parts.begin(), parts.end(), [&](const UnsavedFile& each) { return each.path.native() == path; });
    return part == parts.end() ? nullptr : &*part;
}

std::vector<fs::path> filesReadOnceIn(const SourceCut& cut) {
    std::vector<fs::path> paths;
    for (const CutFile& file : cut.files) {
        if (file.isReadOnce)
            paths.emplace_back(file.path);
    }
    return paths;
}

bool isAmongFiles(std::span<const fs::path> files, const fs::path& path) {
    return std::any_of(files.begin(), files.end(), [&](const fs::path& file) {
        std::error_code absent;
        return fs::equivalent(file, path, absent) || file == path.lexically_normal();
    });
}

std::string announcement(const CompileRequest& request, std::string_view verb) {
    return fmt::format("\"{}\": {} precompiled header file \"{}\"\n", request.sourcePath.string(), verb,
                       FileGate::precompiledPath);
}

/// NVRTC follows the first warning of each compile with the same remark.
std::string joinLogs(const std::string& head, const std::string& tail) {
    constexpr std::string_view remark =
        "Remark: The warnings can be suppressed with \"-diag-suppress <warning-number>\"\n\n";
    return head + (contains(head, remark) ? replaceAll(tail, remark, "") : tail);
}

void recordHead(const SourceCut& cut, const PrecompiledHead& head, IncludeRecorder& includes) {
    std::size_t recorded = 0;
    const auto recordUpTo = [&](std::size_t count) {
        for (; recorded < count; ++recorded)
            includes.provide(head.dependencies[recorded].path);
    };
    for (std::size_t index = 0; index < cut.files.size(); ++index) {
        recordUpTo(head.openedAfter.at(index));
        for (const std::string& path : cut.files[index].soughtAt)
            includes.provide(path);
    }
    recordUpTo(head.dependencies.size());
}

} // namespace

HeadJob::HeadJob(CompileRequest original, std::vector<std::string> words, const SourceCut& cut)
    : request(std::move(original)), options(std::move(words)), fingerprint(cut.fingerprint), split(splitAt(cut)),
      filesReadOnce(filesReadOnceIn(cut)) {
    request.skipsInstances = true;
    options.insert(options.end(), {instantiateLate, fmt::format("--create-pch={}", FileGate::precompiledPath)});
}

PrecompiledHead precompileHead(const NvrtcApi& api, const HeadJob& job, const std::stop_token& stop) {
    PrecompiledHead head{.fingerprint = job.fingerprint};
    IncludeRecorder includes(job.request);
    bool readsFileTwice = false;
    const auto provide = [&](const std::string& path) {
        if (const UnsavedFile* part = findPart(job.split.heads, path)) {
            if (part == job.split.heads.data() + head.openedAfter.size())
                head.openedAfter.push_back(includes.dependencies().size());
            return &part->text;
        }
        // NVRTC does not know that a file's head is that file, so `#pragma once` would not keep them apart.
        const std::string* text = includes.provide(path);
        readsFileTwice = readsFileTwice || (text != nullptr && isAmongFiles(job.filesReadOnce, path));
        return text;
    };
    FileDescriptor file = FileGate::namelessFile();
    const NvrtcRun run = runNvrtc(api, {job.request, job.split.headProgram, job.options, provide, &file}, stop);
    head.dependencies = includes.dependencies();
    head.includedFiles = run.includedFiles;
    head.heapBytesWanted = run.program->heapBytesWanted();
    // What follows the announcement concerns the end of a source that is not at its end.
    const auto end = run.log.find(announcement(job.request, "creating"));
    if (run.result == NVRTC_SUCCESS && run.program->hasPrecompiled() && end != npos && !readsFileTwice &&
        head.openedAfter.size() == job.split.heads.size()) {
        head.file = std::move(file);
        head.log = run.log.substr(0, end);
    }
    return head;
}

std::optional<TailRun> compileTail(const NvrtcApi& api, const CompileRequest& request, std::vector<std::string> options,
                                   const SourceCut& cut, const PrecompiledHead& head, IncludeRecorder& includes,
                                   const std::stop_token& stop) {
    recordHead(cut, head, includes);
    const std::uint64_t headBytes = includes.byteCount();
    const SplitSource split = splitAt(cut);
    const std::vector<fs::path> filesReadOnce = filesReadOnceIn(cut);
    const std::string nothing = "\n";
    const auto provide = [&](const std::string& path) {
        for (const auto* parts : {&split.heads, &split.tails}) {
            if (const UnsavedFile* part = findPart(*parts, path))
                return &part->text;
        }
        const std::string* text = includes.provide(path);
        return text != nullptr && isAmongFiles(filesReadOnce, path) ? &nothing : text;
    };
    options.insert(options.end(), {instantiateLate, fmt::format("--use-pch={}", FileGate::precompiledPath)});
    NvrtcRun run = runNvrtc(api, {request, split.wholeProgram, std::move(options), provide, &head.file}, stop);
    const std::string used = announcement(request, "using");
    if (!contains(run.log, used) || (run.result != NVRTC_SUCCESS && run.result != NVRTC_ERROR_COMPILATION))
        return std::nullopt;
    run.log = joinLogs(head.log, replaceAll(run.log, used, ""));
    run.includedFiles.insert(run.includedFiles.end(), head.includedFiles.begin(), head.includedFiles.end());
    std::ranges::transform(cut.files, std::back_inserter(run.includedFiles), &CutFile::path);
    return TailRun{std::move(run), includes.byteCount() - headBytes};
}

} // namespace kp
