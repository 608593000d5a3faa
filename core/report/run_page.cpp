#include "core/report/run_page.h"

#include "core/base/embedded.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/machine/device_choice.h"
#include "core/project/project_file.h"
#include "core/report/access_figure.h"
#include "core/report/figures.h"
#include "core/report/outside_files.h"
#include "core/report/profile_table.h"
#include "core/run/guesses.h"
#include "core/source/source_files.h"
#include "core/source/text_file.h"

#include <map>

namespace kp {

namespace {

constexpr std::size_t mostFigures = 12;

constexpr std::string_view frame = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{0} · Kernelpad</title>
<style>{1}</style></head>
<body><h1>{0}</h1>
{2}
<footer>Made with Kernelpad {3}</footer></body></html>
)";

std::string shapeOf(const Dim3& size) {
    return fmt::format("{} × {} × {}", size.x, size.y, size.z);
}

Html section(const char* title, const Html& contents) {
    return contents.isEmpty() ? Html() : Html::of("<h2>{}</h2>\n{}\n", title, contents);
}

Html tableHtml(const ReportTable& table) {
    const auto alignment = [](const TableColumn& column) {
        return Html::of(column.isNumber ? R"( class="number")" : "");
    };
    Html rows;
    for (const TableColumn& column : table.columns)
        rows.add(R"(<th{} title="{}">{}</th>)", alignment(column), column.meaning, column.title);
    for (const TableRow& row : table.rows) {
        rows.add("</tr>\n<tr>");
        for (std::size_t column = 0; column < row.size(); ++column)
            rows.add("<td{}>{}</td>", alignment(table.columns[column]), row[column]);
    }
    return Html::of("<table><tr>{}</tr></table>", rows);
}

Html predictionHtml(const PredictedRun& predicted) {
    const Prediction& prediction = predicted.prediction;
    Html html = Html::of(R"(<p class="time"><b>{}</b> predicted for {}, not measured; {}</p><p>{}</p>)",
                         prediction.describeTime(), predicted.describeSubject(), prediction.describeRange(),
                         prediction.diagnosis.explanation);
    for (const std::string& doubt : prediction.doubts)
        html.add(R"(<p class="warning">Do not rely on it. {}</p>)", doubt);
    if (predicted.speedup)
        html.add("<p>Predicted against {}: <b>{}</b>. {}</p>", predicted.speedup->name, predicted.speedup->headline(),
                 predicted.speedup->guessedLaunch);
    return html;
}

Html verdicts(const Run& run) {
    Html html;
    if (const std::string guesses = describeGuesses(guessesBehind(run)); !guesses.empty())
        html.add(R"(<p class="warning">{}</p>)", guesses);
    if (run.timing) {
        const Statistics times = summarize(run.timing->samplesUs);
        html.add(R"(<p class="time"><b>{}</b> median, ± {:.1f}%</p>)", formatMicroseconds(times.median),
                 100 * times.relativeSpread());
        const std::vector<double>& stepsUs = run.timing->stepsUs;
        ReportTable steps{{{"Step"}, {"Time", true}}};
        for (std::size_t step = 0; stepsUs.size() > 1 && step < stepsUs.size(); ++step)
            steps.rows.push_back({run.planned->steps.at(step).kernel, formatMicroseconds(stepsUs[step])});
        if (!steps.rows.empty())
            html.add("{}", tableHtml(steps));
        if (run.counters)
            html.add("<p>{}</p>", run.counters->diagnosis.explanation);
    } else if (run.predicted) {
        html.add("{}", predictionHtml(*run.predicted));
    } else if (!run.device.can.measureTime) {
        html.add("<p>Simulated on the CPU, so there is no GPU time.</p>");
    }
    if (const auto& baseline = run.speedup)
        html.add("<p>Against {}: <b>{}</b> ({}). {}</p>", baseline->name, baseline->speedup.headline(),
                 baseline->speedup.interval(), baseline->guessedLaunch);
    for (const BufferCheck& check : run.checks)
        html.add(R"(<p class="{}">{}</p>)", check.isRight() ? "good" : "bad", check.describe());
    for (const std::string& warning : run.warnings)
        html.add(R"(<p class="warning">{}</p>)", warning);
    return html;
}

bool isCleanCheck(const RunResult& result) {
    return result.simulation && result.simulation->wasChecked && result.findings.empty();
}

Html findingsOf(const Run& run) {
    Html html;
    std::vector<Finding> all = run.result.findings;
    std::ranges::copy(run.result.hints, std::back_inserter(all));
    for (const Finding& finding : all) {
        const fs::path file = finding.file;
        Html place;
        if (finding.line != 0 && file == run.build->sourcePath)
            place = Html::of(R"( at <a href="#line{0}">line {0}</a>)", finding.line);
        else if (finding.line != 0)
            place = Html::of(" at {}:{}", file.filename().string(), finding.line);
        html.add(R"(<p class="{}"><b>{}</b>{}: {}</p>)", isHint(finding.kind) ? "warning" : "bad", nameOf(finding.kind),
                 place, finding.message);
    }
    if (isCleanCheck(run.result)) {
        html.add(R"(<p class="good">The check found nothing in this launch, on these inputs.</p>)");
        if (const std::string notRun = describeLinesNotRun(run.result.simulation.value().lines); !notRun.empty())
            html.add(R"(<p class="warning">{}</p>)", notRun);
    }
    return html;
}

Html factsOf(const RunRequest& run) {
    const LaunchPlan& plan = run.planned->plan;
    const KernelResources used = run.kernel.resources.value_or(KernelResources());
    std::vector<NamedText> facts{
        {"Device", run.device.description()},
        {"Compiler", fmt::format("{} for {}", run.build->compiler, run.build->target.name())},
        {"Resources",
         fmt::format("{}, {} shared, {} local", counted(used.registers, "register"),
                     formatBytes(used.sharedBytes + plan.first().sharedBytes), formatBytes(used.localBytes))},
        {"Grid", shapeOf(plan.first().grid)},
        {"Block", shapeOf(plan.first().block)}};
    std::ranges::copy(run.planned->steps.front().setup.arguments, std::back_inserter(facts));
    Html rows;
    for (const NamedText& fact : facts)
        rows.add("<tr><th>{}</th><td>{}</td></tr>", fact.name, fact.text);
    return Html::of("<table>{}</table><details><summary>As a project file</summary><pre>{}</pre></details>", rows,
                    formatProject(run.input.project, run.input.project.folder / "page.kpad"));
}

Html listing(const fs::path& file, std::string_view text, const RunResult& result, bool isSource) {
    std::map<int, const char*> classes;
    for (const SourceLine& place : isCleanCheck(result) ? linesNotRunOf(result) : std::span<const SourceLine>())
        classes[place.file == file ? place.line : 0] = R"( class="not-run")";
    for (const Finding& finding : result.findings) {
        classes[finding.file == file ? finding.line : 0] = R"( class="bad")";
        classes[finding.otherFile == file ? finding.otherLine : 0] = R"( class="bad")";
    }
    Html lines;
    int number = 0;
    for (const std::string_view line : splitLines(text)) {
        ++number;
        lines.add("<span{}{}>{}\n</span>", isSource ? Html::of(R"( id="line{}")", number) : Html(),
                  Html::of(classes.contains(number) ? classes.at(number) : ""), shownText(line));
    }
    return Html::of(R"(<details{}><summary>{}</summary><pre class="code">{}</pre></details>)", isSource ? " open" : "",
                    file.filename().string(), lines);
}

Html sourcesOf(const Run& run) {
    const Build& build = *run.build;
    Html html = build.source.empty() ? Html() : listing(build.sourcePath, build.source, run.result, true);
    SourceFiles files(run.input.unsavedFiles);
    for (const fs::path& header : build.headers) {
        if (const std::string* text = files.text(header))
            html.add("{}", listing(header, *text, run.result, false));
    }
    return html;
}

Html figuresOf(RunFlow& flow, const Run& run, const std::stop_token& stop) {
    const RunResult& result = run.result;
    const std::vector<BufferSpec>& buffers = run.planned->plan.buffers;
    Html html;
    std::size_t shown = 0;
    for (const bool isWritten : {true, false}) {
        for (std::size_t index = 0; run.hasBuffers && index < buffers.size() && shown < mostFigures; ++index) {
            if (result.isBufferWritten.at(index) == isWritten) {
                html.add("{}", bufferFigure(flow, buffers[index], index, stop));
                ++shown;
            }
        }
    }
    if (run.timing)
        html.add("{}", timesFigure(run.timing->samplesUs));
    return html.isEmpty() ? html : Html::of(R"(<div class="figures">{}</div>)", html);
}

/// Takes from the run all that would show these files, and gives a paragraph that says so.
Html leaveOut(std::span<const fs::path> files, Run& run) {
    if (files.empty())
        return {};
    constexpr std::size_t mostNamed = 5;
    std::vector<std::string> names;
    for (const fs::path& file : files.first(std::min(files.size(), mostNamed)))
        names.push_back(file.filename());
    std::string remark =
        fmt::format("This page leaves out {} from outside the project: {}{}.", counted(files.size(), "file"),
                    join(names, ", "), files.size() > mostNamed ? " and others" : "");
    remark += fmt::format(" It leaves out the values and messages too, which could show that. The verdict is: {}.",
                          nameOf(run.verdict()));
    run.hasBuffers = false;
    run.checks.clear();
    run.warnings.clear();
    run.result.output.clear();
    run.result.hints.clear();
    for (Finding& finding : run.result.findings)
        finding.message = "left out";
    auto build = std::make_shared<Build>(*run.build);
    std::erase_if(build->headers, [&](const fs::path& header) { return std::ranges::count(files, header) > 0; });
    run.build = std::move(build);
    return Html::of("<p>{}</p>", remark);
}

} // namespace

void requirePageName(const fs::path& file) {
    const std::string ending = toLower(file.extension().native());
    if (ending != ".html" && ending != ".htm")
        throw badInput("{} must end in .html.", quote(file.string()));
    if (std::error_code ignored; !fs::is_directory(absolutePath(file).parent_path(), ignored))
        throw badInput("The folder of {} does not exist.", quote(file.string()));
}

std::vector<fs::path> exportRunPage(RunFlow& flow, const Run& whole, const fs::path& file,
                                    std::span<const fs::path> allowed, const std::stop_token& stop) {
    requirePageName(file);
    std::vector<fs::path> leftOut = outsideFilesOf(whole);
    std::erase_if(leftOut, [&](const fs::path& each) { return std::ranges::count(allowed, each) > 0; });
    Run run = whole;
    const Html remark = leaveOut(leftOut, run);
    const RunResult& result = run.result;
    Html body = Html::of("{}{}", verdicts(run), remark);
    for (const Html& part :
         {section("Findings", findingsOf(run)),
          // Addresses can give away the data that they were made from.
          section("Accesses", run.profile() != nullptr && leftOut.empty() ? accessFigures(*run.profile()) : Html()),
          section("Results", figuresOf(flow, run, stop)),
          section("Output", result.output.empty() ? Html() : Html::of("<pre>{}</pre>", result.output)),
          section("Source", sourcesOf(run)),
          section("Counts", run.profile() != nullptr
                                ? Html::of("{}<p>{}</p>", tableHtml(profileTable(run)), describe(run.profile()->code))
                                : Html()),
          section("Settings", factsOf(run))})
        body.add("{}", part);
    const Html style = Html::of(replaceAll(replaceAll(embeddedText("resources/page.css"), "{", "{{"), "}", "}}"));
    writeFileAtomically(file, asBytes(Html::of(frame, run.kernel.name, style, body, KERNELPAD_VERSION).markup()));
    return leftOut;
}

} // namespace kp
