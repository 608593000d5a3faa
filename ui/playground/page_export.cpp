#include "ui/playground/page_export.h"

#include "core/base/user_folders.h"
#include "core/report/run_page.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/banner.h"
#include "ui/kit/widgets/file_dialogs.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"

#include <QDesktopServices>
#include <QPointer>
#include <QUrl>

namespace kp::ui {

namespace {

void writePage(const Session& session, Machine& machine, Banner& messages, const fs::path& file,
               const std::vector<fs::path>& allowed) {
    if (!session.lastRun())
        return;
    ShownRun run = *session.lastRun();
    const bool lacksPlots = run.result.isCompleted && !session.hasBuffers();
    run.hasBuffers = session.hasBuffers();
    machine.withDevice(
        {}, [run = std::move(run), file, allowed](RunFlow& flow) { return exportRunPage(flow, run, file, allowed); },
        [&session, &machine, &messages, lacksPlots, file](const std::vector<fs::path>& leftOut) {
            const auto open = [file] { QDesktopServices::openUrl(QUrl::fromLocalFile(pathText(file))); };
            if (leftOut.empty()) {
                const QString text = lacksPlots
                                         ? Banner::tr("Exported to %1, without plots: the run's buffers are gone.")
                                         : Banner::tr("Exported to %1.");
                return messages.present(Tone::Good, text.arg(shortPathText(file)), {{Banner::tr("Open"), open}});
            }
            const QString text = leftOut.size() == 1
                                     ? Banner::tr("Exported to %1, without %2, which is outside the project.")
                                     : Banner::tr("Exported to %1, without %2 and other files outside the project.");
            messages.present(Tone::Info, text.arg(shortPathText(file), shortPathText(leftOut.front())),
                             {{Banner::tr("Open"), open},
                              {Banner::tr("Include everything"), [&session, &machine, &messages, file, leftOut] {
                                   writePage(session, machine, messages, file, leftOut);
                               }}});
        },
        [&messages](const Error& failure) { messages.present(Tone::Danger, failure.what()); });
}

} // namespace

void exportLastRun(const Session& session, Machine& machine, Banner& messages) {
    if (!session.lastRun())
        return messages.present(Tone::Info, Banner::tr("There is no run to export yet."));
    fs::path suggestion = session.lastRun()->input.project.sourcePath;
    if (suggestion == untitledPath())
        suggestion = homeFolder() / suggestion.filename();
    const auto file =
        chooseFileToSave(messages.window(), Banner::tr("Export Run"), suggestion.replace_extension(".html"),
                         {{Banner::tr("Web page"), {"html", "htm"}}});
    if (file)
        writePage(session, machine, messages, *file, {});
}

} // namespace kp::ui
