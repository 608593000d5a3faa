#include "core/lessons/submission.h"

#include "core/base/text.h"
#include "core/compile/adapt/scanned_source.h"
#include "core/program/confine/file_access.h"
#include "core/program/confine/worker_confinement.h"
#include "core/project/source_tree.h"

namespace kp {

namespace {

/// The scan tells even where the text does not compile, as a starter with gaps may not.
std::vector<fs::path> headersIncludedBy(const Lesson& lesson, const Submission& own, const Toolkit& toolkit) {
    const Project project = inputFor(lesson, own).project;
    const CompileRequest request{own.file, own.source, targetToRun(project, {}), project.build, project.folder};
    std::vector<fs::path> headers;
    try {
        const adapt::ScannedSource scanned(request, toolkit);
        for (std::size_t index = 1; index < scanned.unit.files.size(); ++index)
            headers.emplace_back(scanned.unit.files[index].path);
    } catch (const Error&) {
        return {}; // Compiling it will say why.
    }
    return headers;
}

bool isPartOfSolution(const Lesson& lesson, const fs::path& header) {
    if (header.stem() == lesson.project.lesson.solution.stem())
        return true;
    try {
        SourceFiles files;
        const std::string* text = files.text(header);
        return text != nullptr && hasWord(*text, "__global__") &&
               std::ranges::any_of(lesson.project.launches, [&](const auto& launch) {
                   const std::string function = launch.first.substr(0, launch.first.find_first_of("<("));
                   return hasWord(*text, function.substr(function.rfind(':') + 1));
               });
    } catch (const Error&) {
        return true;
    }
}

bool reallyHolds(const fs::path& folder, const fs::path& path) {
    std::error_code ignored;
    return liesIn(fs::weakly_canonical(folder, ignored), fs::weakly_canonical(path, ignored));
}

Environment environmentIn(const fs::path& scratch, Environment environment, const Lesson& lesson,
                          std::vector<fs::path> readable) {
    environment.cacheRoot = scratch / "cache";
    if (whyNoLandlock())
        return environment;
    CompilerRights rights{std::move(readable)};
    if (lesson.project.build.compiler == CompilerKind::Nvcc)
        fs::create_directory(rights.nvccFolder = scratch / "nvcc");
    return withConfinedWorkers(std::move(environment), rights);
}

} // namespace

Submission Submission::inFile(const fs::path& file, std::string source) {
    constexpr unsigned levels = 2;
    const fs::path path = absolutePath(file);
    return {path, std::move(source), headersIn(path.parent_path(), levels)};
}

std::vector<fs::path> headersIn(const fs::path& folder, unsigned levels) {
    constexpr std::size_t mostHeaders = 2'000; // Each takes a word of a worker's command line.
    std::vector<fs::path> headers;
    for (std::vector folders{folder}; !folders.empty(); levels -= levels > 0 ? 1 : 0) {
        for (const fs::path& each : std::exchange(folders, {})) {
            for (const fs::directory_entry& entry : listFolder(each)) {
                std::error_code gone;
                if (entry.is_symlink(gone) || entry.path().filename().native().starts_with('.'))
                    continue;
                if (levels > 0 && entry.is_directory(gone))
                    folders.push_back(entry.path());
                else if (isHeaderName(entry.path()) && entry.is_regular_file(gone) && headers.size() < mostHeaders)
                    headers.push_back(entry.path());
            }
        }
    }
    return headers;
}

BuildInput inputFor(const Lesson& lesson, const Submission& submission) {
    BuildInput input{lesson.project, {{submission.file, submission.source}}};
    std::vector<fs::path>& includeFolders = input.project.build.includeFolders;
    // NVRTC copies a path into the PTX as it is, where these would end it. The starter then lends its own.
    if (submission.file.native().find_first_of("\"\\\n") != npos) {
        input.unsavedFiles.front().path = lesson.project.sourcePath;
        includeFolders.push_back(submission.file.parent_path());
        return input;
    }
    const fs::path lessonFolder = std::exchange(input.project.sourcePath, submission.file).parent_path();
    std::error_code absent;
    if (!fs::exists(lessonFolder, absent) || fs::equivalent(lessonFolder, submission.file.parent_path(), absent))
        return input;
    includeFolders.insert(includeFolders.begin(), lessonFolder);
    for (const fs::path& header : submission.sharesFolder ? submission.ownFiles : std::vector<fs::path>()) {
        const auto hasIt = [&](const fs::path& folder) {
            return fs::exists(folder / header.filename(), absent) &&
                   !fs::equivalent(folder, header.parent_path(), absent);
        };
        if (std::ranges::any_of(includeFolders, hasIt))
            input.unsavedFiles.push_back({header, fmt::format("#include <{}>\n", header.filename().string())});
    }
    return input;
}

LessonFiles::LessonFiles(const Lesson& lesson, const Toolkit& toolkit)
    : m_given(headersIncludedBy(lesson, {lesson.project.sourcePath, lesson.starter}, toolkit)),
      m_includeFolders(lesson.project.build.includeFolders), m_starter(lesson.project.sourcePath) {
    const fs::path& solution = lesson.project.lesson.solution;
    std::vector<fs::path> others = headersIn(m_starter.parent_path());
    for (const fs::path& folder : m_includeFolders)
        std::ranges::copy(headersIn(folder), std::back_inserter(others));
    if (lesson.solution)
        std::ranges::copy(headersIncludedBy(lesson, {solution, *lesson.solution}, toolkit), std::back_inserter(others));
    for (const fs::path& header : others) {
        // What lies in a folder that the solution has to itself is its own.
        const bool isBeside = !reallyHolds(solution.parent_path(), m_starter.parent_path()) && lesson.solution &&
                              reallyHolds(solution.parent_path(), header);
        if (std::ranges::count(m_given, header) == 0)
            (isBeside || isPartOfSolution(lesson, header) ? m_withheld : m_given).push_back(header);
    }
    if (lesson.solution)
        m_withheld.push_back(solution);
}

bool LessonFiles::isWithheld(const fs::path& file) const {
    std::error_code absent;
    return std::ranges::any_of(m_withheld, [&](const fs::path& each) { return fs::equivalent(each, file, absent); });
}

std::vector<fs::path> LessonFiles::readableBy(const Submission& submission) const {
    std::vector<fs::path> readable = m_given;
    if (regularFileStatus(submission.file)) // nvcc opens it to quote a line.
        readable.push_back(submission.file);
    readable.insert(readable.end(), submission.ownFiles.begin(), submission.ownFiles.end());
    std::erase_if(readable, [this](const fs::path& file) { return isWithheld(file); });
    // An include folder is given whole, unless there is more in it than a library.
    std::ranges::copy_if(m_includeFolders, std::back_inserter(readable), [&](const fs::path& folder) {
        const auto holds = [&](const fs::path& path) { return reallyHolds(folder, path); };
        return !holds(m_starter.parent_path()) && !holds(submission.file) && std::ranges::none_of(m_withheld, holds);
    });
    return readable;
}

std::vector<fs::path> LessonFiles::readableByLesson() const {
    std::vector<fs::path> readable = readableBy({m_starter});
    readable.insert(readable.end(), m_withheld.begin(), m_withheld.end());
    return readable;
}

MarkingWorkers::MarkingWorkers(const Environment& environment, const Lesson& lesson, std::vector<fs::path> readable)
    : runs(environmentIn(m_scratch.path(), environment, lesson, std::move(readable))), builds(runs.environment()) {}

} // namespace kp
