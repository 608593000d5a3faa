#include "ui/learn/course_page.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include "ui/learn/start/cards.h"
#include "ui/learn/tutor.h"

#include <QGridLayout>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>

namespace kp::ui {

namespace {

constexpr int lessonColumns = 3;
constexpr int badgeSize = 28;

class LessonCard : public Card {
public:
    LessonCard(const Tutor& tutor, const Lesson& lesson, int number)
        : Card(toQt(lesson.text.title), toQt(lesson.text.summary).remove('`').remove('*')), m_number(number) {
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        setCheckable(true); // So that a screen reader says whether it is done.
        const auto follow = [this, &tutor, &lesson] { setChecked(tutor.progressOf(lesson).isDone); };
        connect(&tutor, &Tutor::progressChanged, this, follow);
        follow();
    }

    QSize sizeHint() const override {
        return {260, fontMetrics().height() + 2 * QFontMetrics(fontFor(TextRole::Caption)).lineSpacing() +
                         2 * space::medium + space::tiny};
    }

protected:
    void nextCheckState() override {}

    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        drawFrame(painter);
        const QRect badge(space::medium, (height() - badgeSize) / 2, badgeSize, badgeSize);
        drawBox(painter, badge, isChecked() ? translucent(theme().good, 0.18F) : theme().hover(), Qt::transparent,
                badgeSize / 2.0);
        painter.setPen(theme().mutedText);
        if (isChecked())
            themedIcon("check", Tone::Good).paint(&painter, badge.adjusted(6, 6, -6, -6));
        else
            painter.drawText(badge, Qt::AlignCenter, QString::number(m_number));
        drawTexts(painter, rect().adjusted(badge.right() + space::medium, space::medium, -space::medium, -space::small),
                  2);
    }

private:
    int m_number;
};

} // namespace

CoursePage::CoursePage(const Tutor& tutor)
    : m_tutor(tutor), m_progress(new Label({}, TextRole::Body, Tone::Muted)), m_continue(makePrimaryButton({}, "run")) {
    m_continue->setFixedHeight(controlHeight + space::tiny);
    setFocusProxy(m_continue);
    QBoxLayout* title = makeRow(nullptr, space::large);
    title->addWidget(new Label(tr("Learn CUDA"), TextRole::Title), 1);
    title->addWidget(m_progress);
    title->addWidget(m_continue);

    auto* cards = new QGridLayout;
    cards->setSpacing(space::medium);
    for (int number = 0; const Lesson& lesson : tutor.course().lessons()) {
        auto* card = new LessonCard(tutor, lesson, number + 1);
        connect(card, &Card::clicked, this, [this, &lesson] { Q_EMIT lessonChosen(lesson); });
        cards->addWidget(card, number / lessonColumns, number % lessonColumns);
        cards->setColumnStretch(number++ % lessonColumns, 1);
    }

    auto* content = new QWidget;
    content->setMaximumWidth(1200);
    QBoxLayout* column = makeColumn(content, space::small, {40, 32, 40, space::huge});
    column->addLayout(title);
    column->addWidget((new Label(tr("Each lesson has a kernel with a flaw or a gap, and goals that are checked. None "
                                    "needs a GPU; with one, you also see what your change gained."),
                                 TextRole::Body, Tone::Muted))
                          ->wrapped());
    column->addSpacing(space::medium);
    column->addLayout(cards);
    column->addStretch();
    auto* centred = new QWidget;
    makeRow(centred)->addWidget(content);
    makeRow(this)->addWidget(makeScrolling(centred, Layer::Content));

    connect(m_continue, &QPushButton::clicked, this, [this] { Q_EMIT lessonChosen(m_tutor.nextToDo()); });
    connect(&tutor, &Tutor::progressChanged, this, &CoursePage::showProgress);
    showProgress();
}

void CoursePage::showProgress() {
    const std::vector<Lesson>& lessons = m_tutor.course().lessons();
    const auto done =
        std::ranges::count_if(lessons, [this](const Lesson& each) { return m_tutor.progressOf(each).isDone; });
    m_progress->setText(tr("%1 of %2 done").arg(done).arg(lessons.size()));
    m_continue->setText(done == 0 ? tr("Begin") : tr("Continue"));
    m_continue->setAccessibleName(m_continue->text());
}

} // namespace kp::ui
