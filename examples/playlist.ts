export interface Track {
  title: string;
  seconds: number;
}

export function longTitles(tracks: Track[], minimum: number): string[] {
  return tracks.reduce<string[]>((titles, track) => (track.seconds >= minimum ? [...titles, track.title] : titles), []);
}
