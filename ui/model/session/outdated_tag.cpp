#include "ui/model/session/outdated_tag.h"

#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/theme.h"
#include "ui/model/session/session.h"

#include <QPainter>

namespace kp::ui {
namespace {

constexpr int tagHeight = 18;

} // namespace

OutdatedTag::OutdatedTag() {
    setAccessibleName(tr("Outdated"));
    setFont(fontFor(TextRole::Caption));
    setFixedSize(fontMetrics().horizontalAdvance(accessibleName()) + 2 * space::large, tagHeight);
    hide();
}

OutdatedTag::OutdatedTag(const Session& session, Subject subject) : OutdatedTag() {
    m_session = &session;
    m_subject = subject;
    connect(&session, &Session::compileChanged, this, &OutdatedTag::refresh);
    connect(&session, &Session::runChanged, this, &OutdatedTag::refresh);
}

void OutdatedTag::setSubject(Subject subject) {
    m_subject = subject;
    refresh();
}

void OutdatedTag::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const QRect box = rect().adjusted(space::small, 0, -space::small, 0);
    drawBox(painter, box, translucent(theme().warning, 0.16F), Qt::transparent, tagHeight / 2.0);
    painter.setPen(theme().warning);
    painter.drawText(box, Qt::AlignCenter, accessibleName());
}

QString OutdatedTag::reason() const {
    if (m_subject == Subject::Build && m_session->isOutdated())
        return tr("The text does not compile, so this is from the last build that did.");
    if (m_subject != Subject::Run || !m_session->lastRun())
        return {};
    if (m_session->isOutdated())
        return tr("The text does not compile, so this is from an earlier run.");
    const std::optional<ShownRun>& attempt = m_session->lastAttempt();
    const bool hasFailed = attempt && attempt->isLive && !attempt->result.findings.empty();
    return hasFailed ? tr("The live run failed, so this is from an earlier one. Findings says why.") : QString();
}

void OutdatedTag::refresh() {
    setReason(reason());
}

void OutdatedTag::setReason(const QString& reason) {
    setToolTip(reason);
    setAccessibleDescription(reason);
    setHidden(reason.isEmpty());
}

} // namespace kp::ui
