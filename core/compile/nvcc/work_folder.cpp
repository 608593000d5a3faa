#include "core/compile/nvcc/work_folder.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/user_folders.h"
#include "core/compile/nvcc/nvcc_options.h"
#include "core/compile/nvcc/trace_record.h"

#include <algorithm>
#include <set>

namespace kp {
namespace {

constexpr std::string_view namePrefix = "kernelpad-nvcc-";
constexpr std::string_view sourceName = "kernelpad-source.cu";

fs::path temporaryFiles() {
    const fs::path chosen = temporaryFolder();
    const auto isSafeInShell = [](char each) { return isIdentifierCharacter(each) || contains("/.-", {&each, 1}); };
    return std::all_of(chosen.native().begin(), chosen.native().end(), isSafeInShell) ? chosen : "/tmp";
}

/// A worker that is killed leaves its folder behind.
void sweepAbandoned(const fs::path& parent) {
    const auto cutOff = fs::file_time_type::clock::now() - std::chrono::hours(1);
    for (const fs::directory_entry& entry : listFolder(parent)) {
        std::error_code failure;
        if (entry.path().filename().native().starts_with(namePrefix) && isOwnFolder(entry.path()) &&
            entry.last_write_time(failure) < cutOff && !failure)
            fs::remove_all(entry.path(), failure);
    }
}

} // namespace

WorkFolder::WorkFolder(const CompileRequest& request) {
    const fs::path parent = temporaryFiles();
    sweepAbandoned(parent);
    std::string name = parent / fmt::format("{}XXXXXX", namePrefix);
    try {
        if (::mkdtemp(name.data()) == nullptr)
            throwErrno();
        m_path = name;
        m_workingFolder = dependsOnSurroundings(request.options) ? request.workingFolder : m_path;
        fill(request);
    } catch (const std::system_error& failure) {
        std::error_code ignored;
        fs::remove_all(m_path, ignored);
        throw systemFailure("Cannot prepare files for nvcc in {}: {}.", parent.string(), failure.code().message());
    }
}

WorkFolder::~WorkFolder() {
    std::error_code ignored;
    fs::remove_all(m_path, ignored); // It follows no link.
}

fs::path WorkFolder::mirrorOf(const fs::path& folder) const {
    return m_path / "mirror" / fs::weakly_canonical(folder).relative_path();
}

void WorkFolder::fill(const CompileRequest& request) {
    std::vector<UnsavedFile> files{{request.sourcePath.parent_path() / sourceName, nvccSource(request)}};
    files.insert(files.end(), request.unsavedHeaders.begin(), request.unsavedHeaders.end());
    // Every file is written before any link exists, so that none can be written through one.
    std::set<fs::path> folders;
    std::set<fs::path> written;
    for (const UnsavedFile& file : files) {
        const fs::path real = fs::weakly_canonical(file.path.parent_path());
        const fs::path copy = mirrorOf(real) / file.path.filename();
        fs::create_directories(copy.parent_path());
        if (written.insert(copy).second)
            writeFileAtomically(copy, asBytes(withStrayBytesEscaped(file.text)), FileRole::Disposable);
        for (fs::path folder = real; folders.insert(folder).second;)
            folder = folder.parent_path();
    }
    for (const fs::path& folder : folders) {
        const fs::path mirror = m_path / "mirror" / folder.relative_path();
        for (const fs::directory_entry& entry : listFolder(folder)) {
            std::error_code isMirrored;
            fs::create_symlink(entry.path(), mirror / entry.path().filename(), isMirrored);
        }
    }
    if (const std::string name = nameForNvcc(request.sourcePath); name != request.sourcePath)
        m_aliases.push_back({name, request.sourcePath});
    linkFolder("source", request.sourcePath.parent_path());
    writeFileAtomically(input(), asBytes(fmt::format("#include \"{}\"\n", source().string())), FileRole::Disposable);
    for (const fs::path& folder : includeFoldersOf(request))
        linkFolder(fmt::format("include{}", m_includeCount++), folder);
    writeFileAtomically(tracerFile(), {kernelpadTracerImage, kernelpadTracerBytes}, FileRole::Disposable);
    writeFileAtomically(traceFile(), {}, FileRole::Disposable);
}

ToolResult WorkFolder::run(const std::vector<std::string>& command, const std::stop_token& stop) const {
    // With ccache as the host compiler, its own files would be inputs, and a hit there would hide the true ones.
    return runTool(command, {m_workingFolder,
                             m_path,
                             stop,
                             {fmt::format("LD_PRELOAD={} {}", tracerFile().string(),
                                          environmentVariable("LD_PRELOAD").value_or("")),
                              fmt::format("{}={}", trace::fileVariable, traceFile().string()), "CCACHE_DISABLE=1"}});
}

std::string WorkFolder::takeTrace() {
    std::string records = readFileIfPresent(traceFile(), limits::includedBytes).value_or("");
    writeFileAtomically(traceFile(), {}, FileRole::Disposable);
    return records;
}

void WorkFolder::linkFolder(const std::string& name, const fs::path& folder) {
    fs::create_symlink(mirrorOf(folder), m_path / name);
    addAlias(m_path / name, folder);
}

fs::path WorkFolder::source() const {
    return m_path / "source" / sourceName;
}

std::vector<std::string> WorkFolder::includeOptions() const {
    std::vector<std::string> options;
    options.reserve(m_includeCount);
    for (std::size_t index = 0; index < m_includeCount; ++index)
        options.push_back(fmt::format("--include-path={}/include{}", m_path.string(), index));
    return options;
}

void WorkFolder::addAlias(const std::string& seen, const std::string& real) {
    m_aliases.push_back({seen + '/', real.ends_with('/') ? real : real + '/'});
}

std::string WorkFolder::withRealPaths(std::string text, bool areQuoted) const {
    return kp::withRealPaths(std::move(text), m_aliases, areQuoted);
}

std::string withRealPaths(std::string text, std::span<const FolderAlias> aliases, bool areQuoted) {
    for (const auto& [seen, real] : aliases)
        text = replaceAll(text, seen, areQuoted ? escapedPath(real) : real);
    return text;
}

} // namespace kp
