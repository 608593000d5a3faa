#include "ui/learn/lesson_pane.h"

#include "ui/kit/actions.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/markdown_view.h"
#include "ui/learn/tutor.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>
#include <QScrollBar>
#include <QToolButton>

namespace kp::ui {

namespace {

constexpr qsizetype longestDetail = 300;

QLayout* makeRemark(const QIcon& icon, Label* text) {
    QBoxLayout* row = makeRow(nullptr, space::small);
    row->addWidget(new IconView(icon), 0, Qt::AlignTop);
    row->addWidget(text->wrapped(), 1);
    return row;
}

void addGoal(QBoxLayout& list, const GoalMark& goal, bool isOutdated) {
    const bool isMet = goal.state == GoalState::Met;
    const bool isJudged = goal.state != GoalState::Unjudged;
    auto* label = new Label(toQt(goal.label), TextRole::Body, isJudged && !isOutdated ? Tone::Normal : Tone::Muted);
    label->setAccessibleName(toQt(fmt::format("{}: {}", goal.label, nameOf(goal.state))));
    label->setToolTip(plainToolTip(toQt(goal.detail)));
    const Tone tone = isOutdated ? Tone::Faint : (isMet ? Tone::Good : Tone::Danger);
    list.addLayout(
        makeRemark(isJudged ? themedIcon(isMet ? "good" : "error", tone) : themedIcon("goal", Tone::Faint), label));
    if (goal.state == GoalState::Missed)
        list.addLayout(
            makeRemark({}, new Label(cutShort(toQt(goal.detail), longestDetail), TextRole::Caption, Tone::Muted)));
}

} // namespace

LessonPane::LessonPane(Tutor& tutor, const Actions& actions)
    : Surface(Layer::Panel), m_tutor(tutor), m_place(new Label({}, TextRole::Section, Tone::Faint)),
      m_title(new Label({}, TextRole::Heading)), m_text(new MarkdownView(tr("Lesson"))),
      m_goals(makeColumn(nullptr, space::tiny + 2)), m_check(makeButton(tr("Check goals"), "good")),
      m_next(makePrimaryButton(tr("Next lesson"), "right")) {
    setMinimumWidth(300);
    setFocusProxy(m_text);
    m_text->viewport()->setAutoFillBackground(false);
    QToolButton* more = makeIconButton(tr("More for this lesson"), "down");
    auto* menu = new QMenu(more);
    menu->addActions({actions.showSolution, actions.startOver, actions.nextLesson,
                      actions.modes.at(static_cast<std::size_t>(Mode::Learn))});
    connect(more, &QToolButton::clicked, this,
            [more, menu] { menu->popup(more->mapToGlobal(more->rect().bottomLeft())); });
    QBoxLayout* names = makeColumn(nullptr, 2);
    names->addWidget(m_place);
    names->addWidget(m_title->elided());
    QBoxLayout* header = makeRow(nullptr, space::small, {space::large, space::medium, space::small, 0});
    header->addLayout(names, 1);
    header->addWidget(more, 0, Qt::AlignTop);

    QToolButton* hint = makeActionButton(actions.showHint);
    QBoxLayout* buttons = makeRow(nullptr, space::small);
    buttons->addWidget(m_check);
    buttons->addWidget(hint);
    buttons->addStretch();
    buttons->addWidget(m_next);
    auto* foot = new Surface(Layer::Panel, Qt::TopEdge);
    QBoxLayout* goals = makeColumn(foot, space::medium, padding(space::large, space::medium));
    goals->addLayout(m_goals);
    goals->addLayout(buttons);
    QBoxLayout* column = makeColumn(this);
    column->addLayout(header);
    column->addWidget(m_text, 1);
    column->addWidget(foot);

    m_check->setToolTip(toolTipOf(*actions.checkGoals));
    connect(m_check, &QPushButton::clicked, this,
            [this, check = actions.checkGoals] { m_tutor.isChecking() ? m_tutor.stop() : check->trigger(); });
    connect(m_next, &QPushButton::clicked, actions.nextLesson, &QAction::trigger);
    connect(actions.focusLesson, &QAction::triggered, m_text, qOverload<>(&QWidget::setFocus));
    connect(&tutor, &Tutor::lessonChanged, this, &LessonPane::showLesson);
    connect(&tutor, &Tutor::marksChanged, this, [this, hint] {
        showMarks();
        hint->setVisible(m_next->isHidden());
    });
    connect(&tutor, &Tutor::lessonChanged, hint, &QWidget::show);
    connect(&tutor, &Tutor::progressChanged, this, [this] {
        if (m_tutor.lesson() && m_tutor.progressOf(*m_tutor.lesson()).hintsShown != m_hintsShown) {
            showText();
            m_text->moveCursor(QTextCursor::End);
        }
    });
    hide();
}

void LessonPane::showLesson() {
    const std::optional<Lesson>& lesson = m_tutor.lesson();
    setVisible(lesson.has_value());
    if (!lesson)
        return;
    const std::size_t number = m_tutor.lessonNumber();
    m_place->setText(number == 0 ? tr("Lesson")
                                 : tr("Lesson %1 of %2").arg(number).arg(m_tutor.course().lessons().size()));
    m_title->setText(toQt(lesson->text.title));
    showText();
    showMarks();
}

void LessonPane::showText() {
    const std::optional<Lesson>& lesson = m_tutor.lesson();
    if (!lesson)
        return;
    m_hintsShown = m_tutor.progressOf(*lesson).hintsShown;
    const std::vector<std::string>& hints = lesson->text.hints;
    QString markdown = toQt(lesson->text.body);
    for (std::size_t index = 0; index < std::min<std::size_t>(m_hintsShown, hints.size()); ++index)
        markdown += "\n\n## " + tr("Hint %1 of %2").arg(index + 1).arg(hints.size()) + "\n\n" + toQt(hints[index]);
    m_text->present(markdown, pathText(lesson->project.lesson.text.parent_path()));
}

void LessonPane::showMarks() {
    const Marks& marks = m_tutor.marks();
    clearLayout(m_goals);
    for (const GoalMark& goal : marks.goals)
        addGoal(*m_goals, goal, m_tutor.areMarksOutdated() || m_tutor.isChecking());
    if (!m_tutor.gain().isEmpty())
        m_goals->addLayout(makeRemark(themedIcon("timer", Tone::Accent), new Label(m_tutor.gain())));
    m_check->setText(m_tutor.isChecking() ? tr("Stop checking") : tr("Check goals"));
    m_check->setAccessibleName(m_check->text());
    m_next->setVisible(!marks.goals.empty() && marks.isPassed() && m_tutor.lessonNumber() != 0);
}

} // namespace kp::ui
