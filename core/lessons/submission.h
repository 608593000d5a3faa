#pragma once

#include "core/base/scratch_folder.h"
#include "core/lessons/lesson.h"
#include "core/machine/build_flow.h"
#include "core/machine/run_flow.h"

/// What is marked, and which files it may read while that happens.
namespace kp {

struct Submission {
    fs::path file;                  ///< Absolute. It need not exist.
    std::string source;             ///< Its text.
    std::vector<fs::path> ownFiles; ///< Its headers, or a folder that is all its own.
    /// Headers beside it that may be another student's. Each gives way to the lesson's own of that name.
    bool sharesFolder = false;

    /// With the headers beside it and a few folders below.
    static Submission inFile(const fs::path& file, std::string source);
};

/// Those that are neither links nor hidden, in the folder and in `levels` of folders below it.
std::vector<fs::path> headersIn(const fs::path& folder, unsigned levels = 0);

/// The lesson's project with the submission in place of the starter.
BuildInput inputFor(const Lesson& lesson, const Submission& submission);

/// Tells the headers that a lesson gives its students from those that are part of its solution.
class LessonFiles {
public:
    LessonFiles(const Lesson& lesson, const Toolkit& toolkit);

    std::vector<fs::path> readableBy(const Submission& submission) const;
    std::vector<fs::path> readableByLesson() const;

private:
    bool isWithheld(const fs::path& file) const;

    std::vector<fs::path> m_given;
    std::vector<fs::path> m_withheld;
    std::vector<fs::path> m_includeFolders;
    fs::path m_starter;
};

/// Workers and a cache that serve one author, and leave nothing behind. They are confined where the machine can do so.
class MarkingWorkers {
    ScratchFolder m_scratch;

public:
    MarkingWorkers(const Environment& environment, const Lesson& lesson, std::vector<fs::path> readable);

    RunFlow runs;
    BuildFlow builds;
};

} // namespace kp
