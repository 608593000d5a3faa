#include "ui/playground/profile/profile_panel.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/session.h"
#include "ui/playground/profile/access_panel.h"
#include "ui/playground/profile/profile_table.h"

#include <QBoxLayout>
#include <QSplitter>

namespace kp::ui {

ProfilePanel::ProfilePanel(Session& session)
    : m_session(session), m_table(new ProfileTable), m_access(new AccessPanel) {
    QSplitter* splitter = makeSplitter(Qt::Horizontal, m_table, m_access, {650, 650});
    splitter->setStretchFactor(1, 1);
    m_placeholder = new Placeholder(splitter, "flame");
    makeColumn(this)->addWidget(m_placeholder);

    connect(m_table, &ProfileTable::lineSelected, this, &ProfilePanel::showLine);
    connect(m_table, &ProfileTable::lineActivated, this, &ProfilePanel::placeChosen);
    connect(m_access, &AccessPanel::enlargedChanged, m_table, &QWidget::setHidden);
    connect(m_access, &AccessPanel::enlargedChanged, this, &ProfilePanel::enlargedChanged);
    connect(&session, &Session::profileChanged, this, &ProfilePanel::showProfile);
    connect(&session, &Session::compileChanged, this, &ProfilePanel::showScope);
    showProfile();
}

bool ProfilePanel::hasProfile() const {
    const std::optional<ShownRun>& run = m_session.profiledRun();
    return run && run->profile() != nullptr;
}

void ProfilePanel::select(const SourcePlace& place) {
    m_table->select(place);
}

void ProfilePanel::shrinkPicture() {
    m_access->setEnlarged(false);
}

void ProfilePanel::showProfile() {
    const std::optional<ShownRun>& run = m_session.profiledRun();
    if (run && hasProfile()) {
        m_placeholder->showContent();
        m_isStarting = true;
        m_table->showProfile(*run->profile(), run->sourceLines, run->build->sourcePath);
        m_isStarting = false;
        return showScope();
    }
    shrinkPicture();
    if (run)
        m_placeholder->showNote(tr("No profile"), tr("The launch did not finish. Findings says why."));
    else
        m_placeholder->showNote(tr("No profile yet"), tr("A profile counts each line's instructions and memory traffic "
                                                         "on the CPU simulator, and draws a warp's access."));
    m_placeholder->offer({{tr("Profile this kernel"), [this] { m_session.profile(); }}});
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
    m_table->setScope(
        caveats.join(' '),
        tr("Counts of PTX accesses in %1. On a GPU, ptxas may merge neighbouring ones.").arg(toQt(run->kernel.name)));
}

void ProfilePanel::showLine(const LineProfile& line, const QString& source) {
    const ShownRun& run = m_session.profiledRun().value();
    m_selectedLine = placeOf(line.file, line.line);
    std::vector<AccessScene> scenes;
    for (const WarpAccess& access : line.examples) {
        if (access.pattern.lanes != 0)
            scenes.push_back({access, run.plan().first().block, placeText(m_selectedLine), source});
    }
    m_access->showAccesses(std::move(scenes), run.input.project.folder);
    if (!m_isStarting)
        Q_EMIT lineSelected(m_selectedLine);
}

} // namespace kp::ui
