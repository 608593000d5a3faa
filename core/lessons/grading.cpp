#include "core/lessons/grading.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/data/files/csv_writer.h"
#include "core/program/confine/file_access.h"
#include "core/project/source_tree.h"
#include "core/source/text_file.h"

#include <atomic>
#include <condition_variable>
#include <future>
#include <thread>

namespace kp {

namespace {

bool isHidden(const fs::path& path) {
    const std::string name = path.filename();
    return name.starts_with('.') || name == "__MACOSX";
}

bool isSource(const fs::path& path) {
    return toLower(path.extension().native()) == ".cu";
}

/// A student may have zipped a folder or two around the file. Links to folders are not followed.
void collectSources(const fs::path& folder, unsigned depthLeft, std::vector<fs::path>& sources) {
    for (const fs::directory_entry& entry : listFolder(folder)) {
        std::error_code ignored;
        if (isHidden(entry))
            continue;
        if (isSource(entry))
            sources.push_back(entry);
        else if (depthLeft > 0 && entry.is_directory(ignored) && !entry.is_symlink(ignored))
            collectSources(entry, depthLeft - 1, sources);
    }
}

Grade submissionIn(const fs::path& folder, const Lesson& lesson) {
    constexpr unsigned mostDepth = 4;
    const fs::path starterName = lesson.project.sourcePath.filename();
    if (std::error_code ignored; fs::is_symlink(folder, ignored))
        return {.student = folder.filename(), .problem = "The folder is a link, and links are not followed."};
    std::vector<fs::path> sources;
    collectSources(folder, mostDepth, sources);
    const std::size_t count = sources.size();
    if (count > 1)
        std::erase_if(sources, [&](const fs::path& each) { return each.filename() != starterName; });
    if (sources.size() == 1)
        return {.student = folder.filename(), .file = sources.front(), .folder = folder};
    return {.student = folder.filename(),
            .problem = count == 0 ? "The folder has no .cu file."
                                  : fmt::format("The folder has {} .cu files, and not exactly one is named {}.", count,
                                                starterName.string())};
}

/// Asks its token to stop when the time is up, or when `outer` is asked to.
class Deadline {
public:
    Deadline(double seconds, const std::stop_token& outer)
        : m_passOn(outer, [this] { m_source.request_stop(); }), m_timer([this, seconds](const std::stop_token& ends) {
              std::mutex mutex;
              std::unique_lock lock(mutex);
              std::condition_variable_any().wait_for(lock, ends, std::chrono::duration<double>(seconds),
                                                     [] { return false; });
              m_source.request_stop();
          }) {}

    std::stop_token token() const { return m_source.get_token(); }

private:
    std::stop_source m_source;
    std::stop_callback<std::function<void()>> m_passOn;
    std::jthread m_timer;
};

Submission readSubmission(const Grade& grade, std::span<const Grade> all) {
    const fs::path file = absolutePath(grade.file);
    std::error_code ignored;
    if (fs::is_symlink(file, ignored) &&
        (grade.folder.empty() || !liesIn(fs::canonical(grade.folder, ignored), fs::canonical(file, ignored))))
        throw badInput("{} is a link to a file that is not the student's.", file.filename().string());
    Submission submission{file, readSource(file), {absolutePath(grade.folder)}, grade.folder.empty()};
    if (submission.sharesFolder) {
        submission.ownFiles = headersIn(file.parent_path());
        std::erase_if(submission.ownFiles, [&](const fs::path& header) {
            return header.stem() != grade.student &&
                   std::ranges::count(all, header.stem().string(), &Grade::student) > 0;
        });
    }
    return submission;
}

void gradeOne(Marker& marker, Grade& grade, std::span<const Grade> all, double seconds, const std::stop_token& stop) {
    try {
        grade.marks = marker.mark(readSubmission(grade, all), Deadline(seconds, stop).token());
        grade.problem = grade.marks.firstProblem();
    } catch (const GoalError&) {
        throw;
    } catch (const Error& error) {
        throwIfStopped(stop);
        if (error.kind() == ErrorKind::Missing)
            throw;
        grade.problem =
            error.kind() == ErrorKind::Cancelled ? fmt::format("It was not done after {} s.", seconds) : error.what();
    }
}

} // namespace

std::vector<Grade> findSubmissions(const Lesson& lesson, const fs::path& folder) {
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored))
        throw badInput("{} is not a folder.", folder.string());
    std::vector<Grade> grades;
    for (const fs::directory_entry& entry : listFolder(folder)) {
        if (!isHidden(entry) && entry.is_directory(ignored))
            grades.push_back(submissionIn(entry, lesson));
        else if (!isHidden(entry) && isSource(entry))
            grades.push_back({entry.path().stem(), entry});
    }
    if (grades.empty())
        throw badInput("{} has no .cu files, and no folders of students.", folder.string());
    std::ranges::sort(grades, {}, [](const Grade& grade) { return std::pair(toLower(grade.student), grade.file); });
    for (Grade& grade : grades)
        grade.marks = Marks::unjudged(lesson);
    return grades;
}

void gradeAll(const Environment& environment, const Lesson& lesson, std::span<Grade> grades,
              const GradingOptions& options, const std::stop_token& stop) {
    if (const auto reason = whyNoLandlock(); reason && !options.mayBeUnconfined) {
        throw missing("Nothing was graded, because a submission could include any file of yours here. {} If you trust "
                      "the submissions, add --allow-unconfined.",
                      *reason);
    }
    Marker marker(environment, lesson);
    marker.prepare(stop);
    std::atomic<std::size_t> next = 0;
    std::mutex reporting;
    std::size_t done = 0;
    const auto work = [&] {
        for (std::size_t index = next++; index < grades.size(); index = next++) {
            if (!grades[index].file.empty())
                gradeOne(marker, grades[index], grades, options.secondsEach, stop);
            const std::scoped_lock lock(reporting);
            options.onProgress(++done, grades.size());
        }
    };
    std::vector<std::future<void>> workers(
        std::min<std::size_t>(grades.size(), options.jobs != 0 ? options.jobs : usableCores()));
    for (std::future<void>& worker : workers)
        worker = std::async(std::launch::async, work);
    for (std::future<void>& worker : workers)
        worker.get();
}

std::string gradesCsv(const Lesson& lesson, std::span<const Grade> grades) {
    std::string text = "student,passed,goals_met,goals";
    for (const GoalMark& goal : Marks::unjudged(lesson).goals)
        text += ',' + csvCell(goal.label);
    text += ",problem,file\r\n";
    for (const Grade& grade : grades) {
        text += fmt::format("{},{:d},{},{}", csvCell(grade.student), grade.marks.isPassed(), grade.marks.metCount(),
                            grade.marks.goals.size());
        for (const GoalMark& goal : grade.marks.goals)
            text += goal.state == GoalState::Met ? ",1" : ",0";
        text += fmt::format(",{},{}\r\n", csvCell(grade.problem), csvCell(grade.file.string()));
    }
    return "\xEF\xBB\xBF" + text; // Without the mark, Excel misreads names outside ASCII.
}

} // namespace kp
