#include "ui/shell/workspace_notices.h"

#include "core/base/text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/banner.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/workspace/workspace.h"

#include <QBoxLayout>

namespace kp::ui {

WorkspaceNotices::WorkspaceNotices(Workspace& workspace)
    : m_workspace(workspace), m_consent(new Banner(tr("Consent"))), m_conflict(new Banner(tr("Outside change"))) {
    QBoxLayout* column = makeColumn(this);
    column->addWidget(m_consent);
    column->addWidget(m_conflict);
    connect(&workspace, &Workspace::opened, this, &WorkspaceNotices::remind);
    connect(&workspace, &Workspace::stateChanged, this, &WorkspaceNotices::showConsent);
    connect(&workspace, &Workspace::stateChanged, this, &WorkspaceNotices::showConflict);
}

void WorkspaceNotices::remind() {
    m_consentMessage.clear();
    m_conflictMessage.clear();
    showConsent();
    showConflict();
}

void WorkspaceNotices::showConsent() {
    const std::vector<std::string> options = m_workspace.optionsAwaitingConsent();
    if (options.empty()) {
        m_consentMessage.clear();
        return m_consent->hide();
    }
    const QString message = tr("This project asks for options that could write files or start programs. "
                               "Allow them only if you trust its author: %1")
                                .arg(toQt(join(options, "  ")));
    if (std::exchange(m_consentMessage, message) == message)
        return;
    std::vector<Choice> choices{{tr("Remove them"), [this, options] {
                                     m_workspace.editProject([&](Project& project) {
                                         for (const std::string& option : options)
                                             std::erase(project.build.extraOptions, option);
                                     });
                                     Q_EMIT optionsSettled();
                                 }}};
    // Nobody can agree to what the banner has no room to show.
    if (message.size() <= Banner::longestMessage) {
        choices.push_back({tr("Allow"), [this] {
                               m_workspace.allowOptions();
                               Q_EMIT optionsSettled();
                           }});
    }
    m_consent->present(Tone::Warning, message, choices);
}

void WorkspaceNotices::showConflict() {
    const auto& documents = m_workspace.documents();
    const auto found = std::find_if(documents.begin(), documents.end(),
                                    [](const auto& each) { return each->conflict() != DiskState::Unchanged; });
    Document* document = found != documents.end() ? found->get() : nullptr;
    if (document == nullptr && !m_workspace.projectProblem().empty())
        return showProjectProblem();
    const DiskState state = document != nullptr ? document->conflict() : m_workspace.projectConflict();
    if (state == DiskState::Unchanged) {
        m_conflictMessage.clear();
        return m_conflict->hide();
    }
    const QString message =
        (state == DiskState::Gone ? tr("%1 is no longer on disk, or cannot be read. Saving writes it again.")
                                  : tr("Another program has changed %1, and it differs from what is here."))
            .arg(shortPathText(document != nullptr ? document->path() : m_workspace.mainFile()));
    if (std::exchange(m_conflictMessage, message) == message)
        return;

    const auto keep = [this, document] {
        document != nullptr ? document->keepOwnText() : m_workspace.keepOwnSettings();
    };
    const auto reload = [this, document] {
        attempt([&] { document != nullptr ? document->reload() : m_workspace.reloadProject(); });
    };
    std::vector<Choice> choices{{tr("Keep mine"), keep}};
    if (state == DiskState::Changed)
        choices.push_back({tr("Reload"), reload});
    m_conflict->present(Tone::Warning, message, choices);
}

void WorkspaceNotices::showProjectProblem() {
    const QString message = tr("The project was not reloaded. %1").arg(toQt(m_workspace.projectProblem()));
    if (std::exchange(m_conflictMessage, message) != message)
        m_conflict->present(Tone::Danger, message,
                            {{tr("Try again"), [this] { attempt([this] { m_workspace.reloadProject(); }); }}});
}

void WorkspaceNotices::attempt(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& failure) {
        remind();
        Q_EMIT failed(failure.what());
    }
}

} // namespace kp::ui
