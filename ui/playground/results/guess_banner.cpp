#include "ui/playground/results/guess_banner.h"

#include "core/run/guesses.h"
#include "ui/kit/qt_text.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {

GuessBanner::GuessBanner(const Workspace& workspace, const Session& session)
    : Banner(tr("Guesses")), m_workspace(workspace), m_session(session) {
    connect(&session, &Session::runChanged, this, &GuessBanner::refresh);
    connect(&session, &Session::timingChanged, this, &GuessBanner::refresh);
}

void GuessBanner::refresh() {
    const std::optional<ShownRun>& run = m_session.lastAttempt();
    const std::vector<FieldId> fields = run && run->planned ? guessesBehind(*run) : std::vector<FieldId>();
    if (fields.empty())
        return hide();
    std::vector<Choice> choices{{tr("Set %1").arg(toQt(listFields({&fields.front(), 1}))),
                                 [this, id = fields.front()] { Q_EMIT fieldChosen(id); }}};
    if (m_workspace.hasMain())
        choices.push_back({tr("Record from the program"), [this] { Q_EMIT programChosen(); }});
    present(Tone::Warning, toQt(describeGuesses(fields)), std::move(choices));
}

} // namespace kp::ui
