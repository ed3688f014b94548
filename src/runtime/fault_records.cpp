#include "runtime/fault_records.hpp"

#include "core/thread_pool.hpp"
#include "runtime/context.hpp"

namespace clave::detail {

std::shared_ptr<FaultRecords::Record> FaultRecords::own(Context& context, FaultReader reader) {
    // Past so many, most are of threads that have ended.
    constexpr std::size_t most_idle = 64;
    {
        const std::scoped_lock lock(mutex_);
        for (const auto& record : records_) {
            if (record->thread == thread_number() && !record->is_spent) return record;
        }
        const bool is_crowded = records_.size() > most_idle;
        std::erase_if(records_, [is_crowded](const auto& record) {
            return record->is_spent || (is_crowded && !record->is_due && record.use_count() == 1);
        });
    }
    const auto record = std::make_shared<Record>();
    FaultWords zeros{};
    record->buffer = context.pool().create("allocate", sizeof zeros, [&](cl_int& status) {
        return clCreateBuffer(context.handle(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof zeros,
                              zeros.data(), &status);
    });
    record->thread = thread_number();
    record->reader = reader;
    const std::scoped_lock lock(mutex_);
    return records_.emplace_back(record);
}

void FaultRecords::note_use(Record& record) {
    const std::scoped_lock lock(mutex_);
    record.is_due = true;
    are_due_ = true;
}

void FaultRecords::send(cl_command_queue queue, Watchlist& watchlist, bool waits) {
    if (!are_due()) return;
    const std::scoped_lock lock(mutex_);
    for (const auto& record : records_) {
        if (!record->is_due) continue;
        const auto words = std::make_shared<FaultWords>();
        cl_event done = nullptr;
        check_device(clEnqueueReadBuffer(queue, record->buffer.get(), waits ? CL_TRUE : CL_FALSE, 0,
                                         sizeof *words, words->data(), 0, nullptr, waits ? nullptr : &done),
                     "reading what kernels have found");
        record->is_due = false;
        watchlist.add_report(EventHandle(done), record->thread, [record, words] {
            const std::exception_ptr error = record->reader(*words);
            return error && !record->is_spent.exchange(true) ? error : nullptr;
        });
    }
    are_due_ = false;
}

}  // namespace clave::detail
