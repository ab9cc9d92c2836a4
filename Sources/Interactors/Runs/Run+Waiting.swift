extension Run {
  /// The runs that must make progress for this one to end.
  package final var blockers: [Run] {
    switch phase {
    case .running: extras?.awaited.members ?? []
    case .queued: place?.slot?.holders.runs ?? []
    case .joined: extras?.leader.map { [$0] } ?? []
    case .arriving, .admitted, .over: []
    }
  }

  /// This run and all that it is waiting for.
  package final var withBlockers: [Run] {
    var runs: [Run] = [self]
    var seen: Set<ObjectIdentifier> = [ObjectIdentifier(self)]
    var visited: Int = 0
    while visited < runs.count {
      runs += runs[visited].blockers.filter { seen.insert(ObjectIdentifier($0)).inserted }
      visited += 1
    }
    return runs
  }

  /// Whether anything is queued behind, or shares, a run that awaits this one. A deadlock needs that, and it is quick to tell.
  final var holdsOthersUp: Bool {
    sequence(first: self) { $0.extras?.awaiter }.dropFirst().contains { awaiter in
      (!awaiter.isGate && awaiter.place?.slot?.queue.first != nil) || awaiter.extras?.followers.first != nil
    }
  }

  /// Whether all that could let this run go on is itself waiting for it.
  final var canNeverEnd: Bool {
    var stuck: [Run] = withBlockers
    // A run that is waiting for few enough of the stuck ones will end, which may in turn free others.
    while true {
      let members: Set<ObjectIdentifier> = Set(stuck.map(ObjectIdentifier.init))
      stuck.removeAll { run in
        run.blockers.count { members.contains(ObjectIdentifier($0)) }
          < (run.phase == .queued ? run.place?.limit ?? 1 : 1)
      }
      if stuck.first !== self { return false }
      if stuck.count == members.count { return true }
    }
  }
}
