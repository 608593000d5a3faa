#pragma once

#include "core/lessons/marking.h"

namespace kp {

struct Grade {
    std::string student; ///< The file's name without its ending, or that of the student's folder.
    fs::path file;       ///< Empty for a folder without a clear submission.
    Marks marks;
    std::string problem; ///< Why it was not marked, or else the first goal that it missed.
    fs::path folder;     ///< The student's own. Empty for a file that lies among the others.
};

struct GradingOptions {
    double secondsEach = 60;      ///< For compiling and running all of one submission.
    unsigned jobs = 0;            ///< 0 for one on each core.
    bool mayBeUnconfined = false; ///< Where the machine has no sandbox.
    /// Is told how many are done, by one thread at a time.
    std::function<void(std::size_t done, std::size_t all)> onProgress = [](std::size_t, std::size_t) {};
};

/// The .cu files in the folder, and for each folder in it the one .cu file that it holds, or the one named like the
/// starter. They come by name, and are not yet marked. Throws Error where there is none.
std::vector<Grade> findSubmissions(const Lesson& lesson, const fs::path& folder);

/// One that cannot be read, hangs or crashes its worker costs only itself. Throws Error for a stop, a missing
/// compiler or sandbox, and a lesson that cannot be launched or whose goals cannot be evaluated.
void gradeAll(const Environment& environment, const Lesson& lesson, std::span<Grade> grades,
              const GradingOptions& options, const std::stop_token& stop = {});

/// A row for each student, and a column of 1 or 0 for each goal.
std::string gradesCsv(const Lesson& lesson, std::span<const Grade> grades);

} // namespace kp
