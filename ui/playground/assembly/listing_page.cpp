#include "ui/playground/assembly/listing_page.h"

#include "core/base/text.h"
#include "ui/inspect/sass_view.h"
#include "ui/kit/code/find_bar.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/playground/assembly/listing_view.h"

#include <QBoxLayout>
#include <QToolButton>

namespace kp::ui {
namespace {

QString nameOfLanguage(AssemblyLanguage language) {
    return language == AssemblyLanguage::Ptx ? "PTX" : "SASS";
}

} // namespace

ListingPage::ListingPage(AssemblyLanguage language, const Environment& environment)
    : m_language(language), m_view(new ListingView(tr("%1 text").arg(nameOfLanguage(language)))),
      m_count(new Label({}, TextRole::Caption, Tone::Muted)), m_changes(new Label({}, TextRole::Caption)),
      m_lister(environment, language) {
    auto* content = new QWidget;
    content->setFocusProxy(m_view);
    m_column = makeColumn(content);
    m_column->addWidget(m_view, 1);
    m_column->addWidget(makeFoot());
    m_placeholder = new Placeholder(content, language == AssemblyLanguage::Ptx ? "code" : "chip");
    makeColumn(this)->addWidget(m_placeholder);
    connect(m_view, &ListingView::loaded, this, &ListingPage::finish);
    connect(m_view, &ListingView::findRequested, this, &ListingPage::openFindBar);
    explainAbsence();
}

QWidget* ListingPage::makeFoot() {
    const QString name = nameOfLanguage(m_language);
    m_count->setAccessibleName(tr("%1 size").arg(name));
    m_changes->setAccessibleName(tr("%1 changes").arg(name));
    m_changes->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_previous = makeIconButton(tr("Previous change in the %1").arg(name), "up");
    m_next = makeIconButton(tr("Next change in the %1").arg(name), "down");
    m_pin = makeIconButton(tr("Compare later %1 with this build").arg(name), "pin");
    m_pin->setCheckable(true);
    connect(m_previous, &QToolButton::clicked, this, [this] { m_view->stepToChange(-1); });
    connect(m_next, &QToolButton::clicked, this, [this] { m_view->stepToChange(1); });
    connect(m_pin, &QToolButton::clicked, this, &ListingPage::pinToggled);

    auto* foot = new Surface(Layer::Panel, Qt::TopEdge);
    QBoxLayout* row = makeRow(foot, 0, {space::medium, 1, space::tiny, 0});
    row->addWidget(m_count->elided());
    row->addStretch();
    row->addSpacing(space::small);
    row->addWidget(m_changes->elided());
    row->addSpacing(space::tiny);
    for (QToolButton* button : {m_previous, m_next, m_pin})
        row->addWidget(button);
    return foot;
}

void ListingPage::display(ListingRequest request) {
    if (request == m_wanted)
        return;
    m_wanted = std::move(request);
    stop();
    if (!m_wanted.build || !hasCodeIn(*m_wanted.build, m_language)) {
        explainAbsence();
        dropListing();
    } else if (isVisible()) {
        start();
    }
}

bool ListingPage::isCurrent() const {
    return m_view->shown() && m_wanted.build && m_view->shown()->request.build->id == m_wanted.build->id;
}

std::size_t ListingPage::link(const FileLine& place) {
    m_linkedCount = m_view->link(place);
    sumUp();
    return m_linkedCount;
}

void ListingPage::setPinned(bool isPinned) {
    m_pin->setChecked(isPinned);
    m_pin->setIcon(isPinned ? themedIcon("pinned", Tone::Accent) : themedIcon("pin"));
    sumUp();
}

void ListingPage::showEvent(QShowEvent* /*event*/) {
    start();
    Q_EMIT changed();
}

void ListingPage::hideEvent(QHideEvent* /*event*/) {
    stop();
    Q_EMIT changed();
}

void ListingPage::start() {
    const std::shared_ptr<const ShownListing>& shown = m_view->shown();
    m_isWorking = m_wanted.build && hasCodeIn(*m_wanted.build, m_language) && !(shown && shown->request == m_wanted);
    sumUp();
    if (!m_isWorking)
        return;
    if (!shown)
        m_placeholder->showNote(m_language == AssemblyLanguage::Ptx ? tr("Reading…") : tr("Disassembling…"), {});
    const std::stop_token request = m_request.renew();
    m_queue.post(
        request,
        [this, wanted = m_wanted, replaced = shown, request] {
            return std::make_shared<const ShownListing>(wanted, m_lister.list(wanted, request), replaced.get(),
                                                        request);
        },
        [this](std::shared_ptr<const ShownListing> listing) { m_view->load(std::move(listing)); },
        [this](const Error& failure) {
            m_isWorking = false;
            explainMissingSass(*m_placeholder, failure);
            dropListing();
        });
}

void ListingPage::stop() {
    m_request.cancel();
    m_view->abandonLoading();
    m_isWorking = false;
}

void ListingPage::finish() {
    m_isWorking = false;
    m_placeholder->showContent();
    sumUp();
    Q_EMIT changed();
}

void ListingPage::dropListing() {
    m_view->clearListing();
    Q_EMIT changed();
}

void ListingPage::explainAbsence() {
    const QString name = nameOfLanguage(m_language);
    if (!m_wanted.build) {
        m_placeholder->showNote(tr("No %1 yet").arg(name),
                                tr("It appears here once the kernels compile on their own."));
    } else if (m_language == AssemblyLanguage::Ptx) {
        m_placeholder->showNote(tr("No PTX"), tr("This binary holds only machine code, which the SASS tab shows."));
    } else {
        m_placeholder->showNote(tr("No machine code"),
                                tr("This is PTX for %1, which the driver compiles when it is loaded. Only a build for "
                                   "an sm_ target has SASS.")
                                    .arg(toQt(m_wanted.build->target.name())));
    }
}

void ListingPage::sumUp() {
    const ShownListing* shown = m_view->shown().get();
    if (shown == nullptr)
        return;
    const QString size = toQt(counted(shown->instructionCount, "instruction"));
    if (m_isWorking && !isCurrent() && m_language == AssemblyLanguage::Sass)
        m_count->setText(tr("Disassembling…"));
    else
        m_count->setText(m_linkedCount > 0 ? tr("%1 of %2").arg(toQt(groupDigits(m_linkedCount)), size) : size);
    const bool hasChanges = !shown->changeStarts.empty();
    m_changes->setText(shown->former ? toQt(shown->diff.summary()) : QString());
    m_changes->setTone(hasChanges ? Tone::Normal : Tone::Faint);
    m_changes->setAccessibleDescription(m_pin->isChecked() ? tr("Since the pinned build") : tr("Since the last build"));
    m_changes->setToolTip(m_changes->accessibleDescription());
    m_previous->setEnabled(hasChanges);
    m_next->setEnabled(hasChanges);
}

void ListingPage::openFindBar() {
    if (m_findBar == nullptr) {
        m_findBar = new FindBar;
        m_findBar->setEditor(m_view);
        m_column->insertWidget(1, m_findBar);
    }
    m_findBar->open(false);
}

} // namespace kp::ui
