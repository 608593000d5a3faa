#include "ui/playground/profile/access_panel.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/file_dialogs.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/playground/profile/access_view.h"

#include <QApplication>
#include <QBoxLayout>
#include <QBuffer>
#include <QClipboard>
#include <QKeyEvent>
#include <QTabBar>
#include <QToolButton>

namespace kp::ui {

AccessPanel::AccessPanel()
    : m_switch(new QTabBar), m_status(new Label({}, TextRole::Caption, Tone::Faint)),
      m_enlarge(makeIconButton(tr("Enlarge the picture"), "enlarge")), m_view(new AccessView) {
    m_switch->setAccessibleName(tr("Accesses of the line"));
    m_switch->setExpanding(false);
    m_switch->setDrawBase(false);
    m_status->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_status->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QToolButton* copyButton = makeIconButton(tr("Copy the picture"), "copy");
    QToolButton* saveButton = makeIconButton(tr("Save the picture"), "save");

    QBoxLayout* bar = makeRow(nullptr, 2, {space::small, 0, space::small, space::tiny});
    bar->addWidget(m_switch);
    bar->addWidget(m_status->elided(Qt::ElideMiddle), 1);
    bar->addSpacing(space::tiny);
    for (QToolButton* button : {copyButton, saveButton, m_enlarge})
        bar->addWidget(button);
    auto* content = new QWidget;
    QBoxLayout* column = makeColumn(content);
    column->addLayout(bar);
    column->addWidget(m_view, 1);
    m_placeholder = new Placeholder(content, "flame");
    makeColumn(this)->addWidget(m_placeholder);

    connect(m_switch, &QTabBar::currentChanged, this, &AccessPanel::showChosen);
    connect(copyButton, &QToolButton::clicked, this, &AccessPanel::copy);
    connect(saveButton, &QToolButton::clicked, this, &AccessPanel::save);
    connect(m_enlarge, &QToolButton::clicked, this, [this] { setEnlarged(!m_isEnlarged); });
    showAccesses({}, {});
}

void AccessPanel::showAccesses(std::vector<AccessScene> scenes, const std::filesystem::path& folder) {
    m_scenes.clear();
    while (m_switch->count() > 0)
        m_switch->removeTab(0);
    m_scenes = std::move(scenes);
    m_folder = folder;
    for (const AccessScene& scene : m_scenes) {
        const AccessPattern& pattern = scene.access.pattern;
        const AccessCost cost = costOf(pattern);
        m_switch->addTab(cost.actual > cost.ideal ? statusIcon(Tone::Warning) : QIcon(),
                         withoutMnemonics(toQt(nameOf(pattern.kind)) + ' ' + cutShort(toQt(scene.access.array), 40)));
    }
    m_switch->updateGeometry(); // A tab bar that is not yet in view keeps its old size otherwise.
    if (!m_scenes.empty())
        return m_placeholder->showContent();
    m_placeholder->showNote(tr("This line uses neither global nor shared memory"),
                            tr("Choose one that has sectors or wavefronts to see a warp's access."));
    setEnlarged(false);
}

void AccessPanel::setEnlarged(bool isEnlarged) {
    if (std::exchange(m_isEnlarged, isEnlarged) == isEnlarged)
        return;
    m_enlarge->setIcon(themedIcon(isEnlarged ? "shrink" : "enlarge"));
    m_enlarge->setAccessibleName(isEnlarged ? tr("Shrink the picture") : tr("Enlarge the picture"));
    m_enlarge->setToolTip(m_enlarge->accessibleName() + (isEnlarged ? " (Esc)" : ""));
    Q_EMIT enlargedChanged(isEnlarged);
    if (isEnlarged)
        m_view->setFocus();
}

void AccessPanel::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape && m_isEnlarged)
        setEnlarged(false);
    else if (event->matches(QKeySequence::Copy))
        copy();
    else
        event->ignore();
}

void AccessPanel::showChosen() {
    m_status->clear();
    if (const auto index = static_cast<std::size_t>(m_switch->currentIndex()); index < m_scenes.size())
        m_view->display(m_scenes[index]);
}

void AccessPanel::copy() {
    QApplication::clipboard()->setImage(m_view->toImage());
    say(tr("Copied"), Tone::Good);
}

void AccessPanel::save() {
    const QImage image = m_view->toImage(); // Now, since a profile can arrive while the dialog is open.
    const auto file = chooseFileToSave(this, tr("Save Picture"), m_folder / "access.png", {{tr("PNG image"), {"png"}}});
    if (!file)
        return;
    QBuffer encoded;
    image.save(&encoded, "PNG");
    try {
        writeFileAtomically(*file, asBytes(encoded.data().toStdString()));
        say(tr("Saved %1").arg(shortPathText(*file)), Tone::Good);
    } catch (const Error& failure) {
        say(failure.what(), Tone::Danger);
    }
}

void AccessPanel::say(const QString& text, Tone tone) {
    m_status->setText(text);
    m_status->setTone(tone);
}

} // namespace kp::ui
