#include "ui/playground/profile/profile_view.h"

#include "core/report/profile_table.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/playground/profile/access_panel.h"
#include "ui/playground/profile/profile_table.h"

#include <QBoxLayout>
#include <QSplitter>

namespace kp::ui {

ProfileView::ProfileView() : m_table(new ProfileTable), m_access(new AccessPanel) {
    QSplitter* splitter = makeSplitter(Qt::Horizontal, m_table, m_access, {650, 650});
    splitter->setStretchFactor(1, 1);
    m_placeholder = new Placeholder(splitter, "flame");
    makeColumn(this)->addWidget(m_placeholder);

    connect(m_table, &ProfileTable::lineSelected, this, &ProfileView::showLine);
    connect(m_table, &ProfileTable::lineActivated, this, &ProfileView::placeChosen);
    connect(m_access, &AccessPanel::enlargedChanged, m_table, &QWidget::setHidden);
    connect(m_access, &AccessPanel::enlargedChanged, this, &ProfileView::enlargedChanged);
}

void ProfileView::showProfile(const Profile& profile, const SourceLines& lines, Origin origin) {
    m_origin = std::move(origin);
    m_hasProfile = true;
    m_placeholder->showContent();
    m_isStarting = true;
    m_table->showProfile(profile, lines, m_origin.source);
    m_isStarting = false;
}

void ProfileView::setScope(const QString& caveat, const QString& subject) {
    m_table->setScope(caveat, subject);
}

void ProfileView::showNote(const QString& failure, const Choice& offer) {
    m_hasProfile = false;
    shrinkPicture();
    if (!failure.isEmpty())
        m_placeholder->showNote(tr("No profile"), failure);
    else
        m_placeholder->showNote(tr("No profile yet"), tr("A profile counts each line's instructions and memory traffic "
                                                         "on the CPU simulator, and draws a warp's access."));
    m_placeholder->offer({offer});
}

void ProfileView::select(const SourcePlace& place) {
    m_table->select(place);
}

void ProfileView::shrinkPicture() {
    m_access->setEnlarged(false);
}

void ProfileView::showLine(const LineProfile& line, const QString& source) {
    m_selectedLine = placeOf(line.file, line.line);
    std::vector<AccessScene> scenes;
    for (const WarpAccess& access : line.examples) {
        if (access.pattern.lanes != 0)
            scenes.push_back({access, m_origin.block, placeText(m_selectedLine), source});
    }
    m_access->showAccesses(std::move(scenes), m_origin.folder);
    if (!m_isStarting)
        Q_EMIT lineSelected(m_selectedLine);
}

std::vector<LineHeat> heatOf(const Profile& profile, const SourceLines& lines) {
    const Counts total = profile.total();
    std::vector<LineHeat> heat;
    for (const LineCost& cost : costsOf(profile)) {
        const LineProfile& line = profile.lines[heat.size()];
        const SourcePlace place = placeOf(line.file, line.line);
        heat.push_back({place, lines.at(place), cost.level, cost.isWasteful, toQt(cost.label),
                        toQt(describeCounts(line.counts, total))});
    }
    return heat;
}

} // namespace kp::ui
