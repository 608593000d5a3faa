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

void exportLastRun(const Session& session, Machine& machine, Banner& messages) {
    if (!session.lastRun())
        return messages.present(Tone::Info, Banner::tr("There is no run to export yet."));
    fs::path suggestion = session.lastRun()->input.project.sourcePath;
    if (suggestion == untitledPath())
        suggestion = homeFolder() / suggestion.filename();
    const auto file =
        chooseFileToSave(messages.window(), Banner::tr("Export Run"), suggestion.replace_extension(".html"),
                         {{Banner::tr("Web page"), {"html", "htm"}}});
    if (!file || !session.lastRun())
        return;
    ShownRun run = *session.lastRun();
    const bool lacksPlots = run.result.isCompleted && !session.hasBuffers();
    run.hasBuffers = session.hasBuffers();
    machine.withDevice(
        {}, [run = std::move(run), file = *file](RunFlow& flow) { exportRunPage(flow, run, file); },
        [&messages, lacksPlots, file = *file] {
            const QString text = lacksPlots ? Banner::tr("Exported to %1, without plots: the run's buffers are gone.")
                                            : Banner::tr("Exported to %1.");
            messages.present(
                Tone::Good, text.arg(shortPathText(file)),
                {{Banner::tr("Open"), [file] { QDesktopServices::openUrl(QUrl::fromLocalFile(pathText(file))); }}});
        },
        [&messages](const Error& failure) { messages.present(Tone::Danger, failure.what()); });
}

} // namespace kp::ui
