// An installed Qt is not built for ThreadSanitizer, which therefore cannot see that a queued call is ordered after the
// code that queued it. This file tells it so, since a suppression would also hide races in the calls.
#ifdef __SANITIZE_THREAD__

#include <QCoreApplication>
#include <QEvent>
#include <QThreadPool>

#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>
#include <sched.h>

#include <cstdarg>

namespace {

class QueuedCallWatcher : public QObject {
    using QObject::QObject;

    bool eventFilter(QObject* receiver, QEvent* event) override {
        if (event->type() == QEvent::MetaCall)
            __tsan_acquire(receiver);
        return false;
    }
};

void watchQueuedCalls() {
    qApp->installEventFilter(new QueuedCallWatcher(qApp));
}

class PooledCall : public QRunnable {
public:
    explicit PooledCall(std::function<void()> call) : m_call(std::move(call)) { __tsan_release(this); }

    void run() override {
        __tsan_acquire(this);
        m_call();
    }

private:
    std::function<void()> m_call;
};

} // namespace

Q_COREAPP_STARTUP_FUNCTION(watchQueuedCalls)

bool QMetaObject::invokeMethodImpl(QObject* receiver, QtPrivate::QSlotObjectBase* call, Qt::ConnectionType type,
                                   void* result) {
    static const auto original = reinterpret_cast<decltype(&invokeMethodImpl)>(
        dlsym(RTLD_NEXT,
              "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv"));
    __tsan_release(receiver);
    return original(receiver, call, type, result);
}

void QThreadPool::start(std::function<void()> call, int priority) {
    start(new PooledCall(std::move(call)), priority);
}

// QProcess starts a child that shares the parent's memory. The sanitizer's own clone() takes that for a fork, and stops
// watching the calling thread. Qt passes the address for the child's descriptor, and no later argument that matters.
extern "C" int __clone(int (*body)(void*), void* stack, int flags, void* argument, ...);

int clone(int (*body)(void*), void* stack, int flags, void* argument, ...) noexcept {
    std::va_list rest;
    va_start(rest, argument);
    int* const descriptor = va_arg(rest, int*);
    va_end(rest);
    return __clone(body, stack, flags, argument, descriptor, nullptr, nullptr);
}

#endif
