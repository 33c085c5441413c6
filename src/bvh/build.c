// Top-down construction. Large spans are divided in rounds, a thread each; small ones are finished whole.
// A node's index follows from where its span was cut, so threads share nothing.
#include "base/memory.h"
#include "bvh/split.h"
#include "platform/parallel.h"

#include <stdlib.h>

enum { SUBTREES_WANTED = 256 };

// Spatial splits are tried where the sides would share more than this part of the root's area.
static const float LEAST_OVERLAP = 1e-5f;

typedef struct Task {
    Span span;
    uint32_t depth;
    uint32_t *link; // receives the subtree's root
} Task;

typedef struct Round {
    BinaryTree *tree;
    const Task *tasks;
    Task *halves; // two for each task
} Round;

// Whether only halving from here on keeps the tree within its height.
static bool task_must_halve(const Task *task) {
    uint32_t levels_below_children = BINARY_MAX_HEIGHT - task->depth - 1;
    return task->span.count > (uint64_t)1 << levels_below_children;
}

static bool split_spatially_if_better(const BinaryTree *tree, const Span *span, const Split *rival,
                                      Span sides[2]) {
    if (!span->room || !(rival->cost < INFINITY))
        return false;
    Box overlap = box_intersection(rival->boxes[0], rival->boxes[1]);
    if (box_is_empty(overlap) || box_area(overlap) <= LEAST_OVERLAP * tree->area)
        return false;
    Split split = split_find_spatial(span, tree->corners);
    if (!(split.cost < rival->cost))
        return false;
    split_apply_spatial(span, &split, tree->corners, sides);
    return sides[0].count && sides[1].count;
}

static void task_choose_sides(const BinaryTree *tree, const Task *task, Span sides[2]) {
    const Span *span = &task->span;
    if (span->count > 2 && !task_must_halve(task)) {
        Split split = split_find_by_centers(span);
        if (split_spatially_if_better(tree, span, &split, sides))
            return;
        if (split.cost < INFINITY) {
            split_apply_by_centers(span, &split, sides);
            return;
        }
    }
    uint32_t half = span->count / 2;
    sides[0] = span_measure(span->leaves, half);
    sides[1] = span_measure(span->leaves + half, span->count - half);
}

// Shares out what is left of the room, and moves the right side up to open the left side's part.
static void share_room(const Span *whole, Span sides[2]) {
    uint32_t room = whole->count + whole->room - sides[0].count - sides[1].count;
    if (!room)
        return;
    uint32_t gap = (uint32_t)((double)room * sides[0].count / (sides[0].count + sides[1].count) + 0.5);
    uint32_t moved = MIN(gap, sides[1].count);
    memcpy(sides[1].leaves + MAX(gap, sides[1].count), sides[1].leaves, moved * sizeof(BinaryNode));
    sides[1].leaves += gap;
    sides[0].room = gap;
    sides[1].room = room - gap;
}

static void task_divide(BinaryTree *tree, const Task *task, Task halves[2]) {
    Span sides[2];
    task_choose_sides(tree, task, sides);
    share_room(&task->span, sides);
    *task->link = tree->capacity + (uint32_t)(sides[1].leaves - tree->nodes);
    BinaryNode *node = &tree->nodes[*task->link];
    *node = binary_node_make(task->span.bounds, NONE, NONE);
    halves[0] = (Task){sides[0], task->depth + 1, &node->left};
    halves[1] = (Task){sides[1], task->depth + 1, &node->right};
}

static void task_finish(BinaryTree *tree, const Task *task) {
    if (task->span.count == 1) {
        *task->link = (uint32_t)(task->span.leaves - tree->nodes);
        return;
    }
    Task halves[2];
    task_divide(tree, task, halves);
    task_finish(tree, &halves[0]);
    task_finish(tree, &halves[1]);
}

static void round_divide(void *context, size_t index) {
    const Round *round = context;
    task_divide(round->tree, &round->tasks[index], &round->halves[2 * index]);
}

static void round_finish(void *context, size_t index) {
    const Round *round = context;
    task_finish(round->tree, &round->tasks[index]);
}

static int task_compare_largest_first(const void *a, const void *b) {
    return (int)((const Task *)b)->span.count - (int)((const Task *)a)->span.count;
}

bool binary_tree_build(BinaryTree *tree, uint32_t count, uint32_t room, Error *error) {
    Task whole = {span_measure(tree->nodes, count), 0, &tree->root};
    whole.span.room = room;
    tree->area = box_area(whole.span.bounds);
    uint32_t small = count <= BINARY_SERIAL_ITEMS ? count : MAX(count / SUBTREES_WANTED, 2048);
    size_t task_count = 1;
    Task *tasks = memory_copy(&whole, 1, sizeof(Task), error);
    while (tasks && tasks[0].span.count > small) {
        size_t large = 0;
        while (large < task_count && tasks[large].span.count > small)
            large++;
        Task *next = memory_new(task_count + large, sizeof(Task), error);
        if (next) {
            parallel_for(large, round_divide, &(Round){tree, tasks, next});
            memcpy(next + 2 * large, tasks + large, (task_count - large) * sizeof(Task));
            task_count += large;
            qsort(next, task_count, sizeof(Task), task_compare_largest_first);
        }
        free(tasks);
        tasks = next;
    }
    if (!tasks)
        return false;
    parallel_for(task_count, round_finish, &(Round){tree, tasks, NULL});
    free(tasks);
    return true;
}
