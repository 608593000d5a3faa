#include "ui/playground/profile/profile_panel.h"

#include "ui/kit/qt_text.h"
#include "ui/model/session/session.h"

namespace kp::ui {

ProfilePanel::ProfilePanel(Session& session) : m_session(session) {
    connect(&session, &Session::profileChanged, this, &ProfilePanel::showRun);
    connect(&session, &Session::compileChanged, this, &ProfilePanel::showScope);
    showRun();
}

void ProfilePanel::showRun() {
    const std::optional<ShownRun>& run = m_session.profiledRun();
    if (!run || run->profile() == nullptr) {
        return showNote(run ? tr("The launch did not finish. Findings says why.") : QString(),
                        {tr("Profile this kernel"), [this] { m_session.profile(); }});
    }
    showProfile(*run->profile(), run->sourceLines,
                {run->build->sourcePath, run->input.project.folder, run->plan().first().block});
    showScope();
}

void ProfilePanel::showScope() {
    const std::optional<ShownRun>& run = m_session.profiledRun();
    if (!run || !hasProfile())
        return;
    QStringList caveats;
    if (!m_session.isCurrent(*run))
        caveats << tr("Of an earlier build.");
    if (run->isSampled())
        caveats << tr("Sampled: %1, not scaled up.").arg(toQt(run->describeSample()));
    if (run->profile()->code != CountedCode::Sass)
        caveats << (run->profile()->code == CountedCode::Ptx ? tr("Counted in the PTX.") : tr("Estimated."));
    setScope(caveats.join(' '), toQt(describe(run->profile()->code)));
}

} // namespace kp::ui
